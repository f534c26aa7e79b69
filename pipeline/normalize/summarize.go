package normalize

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
)

// maxDepth is how far into a payload a summary looks.
const maxDepth = 5

var (
	// proseKeys hold what a payload says, most telling first.
	proseKeys = []string{"title", "subject", "summary", "text", "message", "message_text", "content", "body", "description"}
	// verdictKeys hold how it went, which tells a new alert from a repeat.
	verdictKeys = []string{"status", "state", "level", "severity", "result", "conclusion", "code", "status_code", "exit_code", "error"}
	// subjectKeys hold what it is about, which its prose may leave out.
	subjectKeys = []string{"host", "hostname", "service", "pod", "involvedObject.name", "start_time", "start.dateTime"}
)

// summarize returns a short text for data of unknown shape: its prose, verdict and
// subject if it has prose, and otherwise its first values.
func summarize(label string, data gjson.Result) string {
	prose := proseOf(data)
	if prose != "" || hasOnlyPosted(data) { // An attachment's words must not stand in for the rest of a body.
		prose = withPosted(prose, data)
	}
	if prose == "" {
		if data.Type == gjson.JSON {
			// One value at a time, flatten cannot tell that a pair's value is a credential.
			data = gjson.ParseBytes(redact.JSON([]byte(data.Raw), freeFormCredential))
		}
		var values strings.Builder
		flatten(&values, "", data, maxDepth)
		return oneLine(join(": ", label, values.String()))
	}
	var verdict string
	for _, name := range verdictKeys {
		if value := scalar(data, name); value != "" {
			verdict += " " + name + "=" + oneLine(value)
		}
	}
	for _, path := range subjectKeys {
		if value := scalar(data, path); !strings.Contains(prose, value) {
			verdict += " " + oneLine(pick(data, []string{path}))
		}
	}
	// The prose gives way, so that its length cannot hide the verdict.
	verdict = clip(verdict, maxSummary/4)
	return clip(oneLine(join(": ", label, prose)), maxSummary-len(verdict)) + verdict
}

func proseOf(data gjson.Result) string {
	var parts []string
	for _, name := range proseKeys {
		parts = append(parts, data.Get(name).Str)
	}
	return join(" - ", parts...)
}

// flatten writes the values in data as name=value, until a summary is full. It
// leaves out credentials.
func flatten(out *strings.Builder, name string, data gjson.Result, depth int) {
	if data.Type == gjson.JSON {
		data.ForEach(func(key, value gjson.Result) bool {
			if data.IsObject() {
				name = key.Str
			}
			if depth > 0 && (!redact.IsCredential(name) || isPlainWord(name, value.Str)) {
				flatten(out, name, value, depth-1)
			}
			return out.Len() <= maxSummary
		})
		return
	}
	value := scalarOf(data)
	if data.IsBool() {
		value = data.Raw
	}
	if value != "" {
		out.WriteString(join("=", name, value) + " ")
	}
}

// pick returns the values at paths as name=value, each under its path's last name.
func pick(data gjson.Result, paths []string) string {
	var pairs []string
	for _, path := range paths {
		if value := scalar(data, path); value != "" {
			pairs = append(pairs, path[strings.LastIndex(path, ".")+1:]+"="+value)
		}
	}
	return join(" ", slices.Compact(pairs)...)
}
