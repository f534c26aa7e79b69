package redact_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
)

func TestABodyThatIsNotJSONLosesItsCredentials(t *testing.T) {
	wrap := func(body string) string { return `{"kind":"webhook","payload":{"raw":"` + body + `"},"path":"/ci"}` }
	for body, want := range map[string]string{
		`token=SECRET&text=hi&response_url=SECRET`:               `token=[redacted]&text=hi&response_url=[redacted]`,
		`payload=%7B%22token%22%3A%22SECRET%22%2C%22n%22%3A1%7D`: `payload=%7B%22n%22%3A1%7D`,
		`job: \"a\"\npassword: SECRET\n`:                         `job: \"a\"\npassword: [redacted]\n`,
		`100% \u0064one`:                                         `100% \u0064one`,
	} {
		if _, got := redact.Message("", []byte(wrap(body))); string(got) != wrap(want) {
			t.Errorf("got %s, want %s", got, wrap(want))
		}
	}
}

func everyCredential(m redact.Member) bool { return redact.IsCredential(m.Name) }

func part(name, content string) string {
	return "--b\r\nContent-Disposition: form-data; name=\"" + name + "\"\r\n\r\n" + content + "\r\n"
}

// bodies marks what must be masked as «…».
var bodies = []string{
	`<?xml version="1.0"?><order id='7'><api_key>«a b»</api_key><note>R&amp;D</note></order>`,
	`<s:Header><w:Password Type="text">«x»</w:Password><SessionId>«00D!x»</SessionId></s:Header>`,
	"<credentials>\n <user>«ana»</user>\n <pin>«<![CDATA[1]]>»</pin>\n</credentials><n>1</n>",
	`<a:job xmlns:a="urn:x" password="«a b»" n="1"/><param name="secret" value="«x»"></param>`,
	`<field name="auth_token">«x»</field><field name="n">1</field>`,
	`<member><name>password</name><value><string>«x»</string></value></member><value>1</value>`,
	`<token/><n>1</n>`,
	"<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?><n>caf\xe9</n><token>«\xe9»</token>",
	"<n>1 < 2 \x01</n><token>«x»</token><secret>«cut sh»",
	`user%5Bpassword%5D=«a%2Cb»&auth[application_token]=«a,b;c»&n=100%&secret=«9%»`,
	part("token", "«a b»") + part("n", "1") + part("doc", "<secret>«x»</secret>") + "--b--\r\n",
	part("n", "no credential") + "--b\r\nContent-Disposition: form-data; name=\"m\"\r\n\r\ncut sh",
	"--- Report ---\npassword: «x»",
	"the password=«x» is wrong & so is this",
}

var marked = regexp.MustCompile(`«[^»]*»`)

func TestBodyMasksCredentialsAndKeepsTheRest(t *testing.T) {
	for _, body := range bodies {
		want := marked.ReplaceAllString(body, "[redacted]")
		got := redact.Body(strings.NewReplacer("«", "", "»", "").Replace(body), everyCredential)
		if got != want || redact.Body(got, everyCredential) != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestADocumentInsideAnotherLosesItsCredentials(t *testing.T) {
	for _, body := range []string{
		`xml=%3Ctoken%3ESECRET%3C%2Ftoken%3E&n=kept`,
		`<a>&lt;token&gt;SECRET&lt;/token&gt;</a><n>kept</n>`,
		`<a><![CDATA[{"token": "SECRET", "n": "kept"}]]></a>`,
		part("n", "kept") + "--b\r\nno header\r\n" + part("token", "SECRET"),
		strings.ReplaceAll(part("n", "kept")+part("token", "SECRET"), "--b", "--b*"),
	} {
		if got := redact.Body(body, everyCredential); strings.Contains(got, "SECRET") || !strings.Contains(got, "kept") {
			t.Errorf("%q gave %q", body, got)
		}
	}
}

func FuzzBody(f *testing.F) {
	for _, body := range bodies {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		if got := redact.Body(body, func(redact.Member) bool { return false }); got != body && !strings.Contains(body, "--") {
			t.Errorf("with nothing to remove, %q became %q", body, got)
		}
	})
}
