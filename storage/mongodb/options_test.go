package mongodb

import (
	"net"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/dns"
)

func TestURLsThatAreRefused(t *testing.T) {
	for url, want := range map[string]string{
		"nats://127.0.0.1":                                            "must start with mongodb://",
		"mongodb://":                                                  "one or more servers",
		"mongodb://user:s3cr3t":                                       "one or more servers",
		"mongodb://user:s3cr3t%zz@127.0.0.1":                          "percent-encode",
		"mongodb://user:x@s3cr3t/y@127.0.0.1":                         "percent-encode",
		"mongodb://user:s3cr3t@127.0.0.1/a.b":                         "database's name",
		"mongodb://user:s3cr3t@127.0.0.1?namespace=A":                 "namespace must be",
		"mongodb://user:s3cr3t@127.0.0.1?Namespace=a":                 "lower case",
		"mongodb://user:s3cr3t@127.0.0.1?timeoutMS=s3cr3t":            "driver refuses",
		"mongodb://user:s3cr3t@127.0.0.1?tlsCAFile=missing.pem":       "TLS CA file",
		"mongodb://127.0.0.1?tlsCertificateKeyFilePassword=s3cr3t%zz": "options are malformed",
	} {
		t.Run(url, func(t *testing.T) { open.Refuses(t, url, want) })
	}
}

func TestAFailureOfDNSIsNamed(t *testing.T) {
	defer func(resolver dns.Resolver) { *dns.DefaultResolver = resolver }(*dns.DefaultResolver)
	down := &net.DNSError{Err: "i/o timeout", Name: "db.example.test"}
	*dns.DefaultResolver = dns.Resolver{
		LookupTXT: func(string) ([]string, error) { return nil, down },
		LookupSRV: func(_, _, _ string) (string, []*net.SRV, error) { return "", nil, down },
	}
	open.Refuses(t, "mongodb+srv://user:s3cr3t@db.example.test", "DNS gives no servers for db.example.test")
}

func TestURLCannotWeakenThePromise(t *testing.T) {
	s, err := parseURL("mongodb://127.0.0.1/agents?w=1&journal=false&readPreference=secondary&readConcernLevel=local&timeoutMS=700&appName=" + strings.Repeat("é", 100))
	is(t, "parseURL", err, nil)
	d := s.driver
	if d.WriteConcern.W != "majority" || !*d.WriteConcern.Journal || d.ReadPreference.Mode().String() != "primary" {
		t.Errorf("write concern %+v, read preference %v", d.WriteConcern, d.ReadPreference)
	}
	if s.database != "agents" || s.timeout != 700*time.Millisecond || *d.AppName != product+" "+strings.Repeat("é", 56) {
		t.Errorf("database %q, timeout %v, application %q", s.database, s.timeout, *d.AppName)
	}
}

// FuzzParseURL varies the credentials. The host stays fixed and the options stay
// out, since the driver looks up the one and opens files for the other.
func FuzzParseURL(f *testing.F) {
	f.Add("user:", "")
	f.Add("user:a@", "/b%")
	f.Fuzz(func(t *testing.T, before, after string) {
		if strings.Contains(before+after, "=") {
			t.Skip()
		}
		s, err := parseURL("mongodb://" + before + "s3cr3t" + after + "@127.0.0.1")
		if err != nil && strings.Contains(err.Error(), "s3cr3t") || strings.Contains(s.servers+s.database, "s3cr3t") {
			t.Errorf("the password shows in %+v or %v", s, err)
		}
	})
}
