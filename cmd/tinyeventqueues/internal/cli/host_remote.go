package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"unicode"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/remote"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
)

// headerFlag is the form of --deliver-header.
var headerFlag = regexp.MustCompile(`^([A-Za-z0-9_-]+)=([A-Za-z_][A-Za-z0-9_]*)$`)

func (f *hostFlags) remoteAgent(a *app) (pipeline.Host, error) {
	signer, err := remote.NewSigner(os.Getenv(deliverSecretVariable))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", deliverSecretVariable, err)
	}
	header, err := f.header(a.secrets.getenv)
	if err != nil {
		return nil, err
	}
	host, err := remote.NewAgent(remote.AgentOptions{
		URL: f.deliverURL, Form: cmp.Or(remote.Form(f.form), remote.FormTurn), Signer: signer, Header: header, Refused: a.sayRefused,
	})
	if err != nil {
		return nil, usagef("--deliver-url %w", err)
	}
	if len(signer) == 0 && len(header) == 0 {
		a.console.Say("warning: %s is not set, so the agent cannot tell these deliveries from anyone else's", deliverSecretVariable)
	}
	return host, nil
}

// header reads the values of --deliver-header. Its errors do not repeat the variable's
// name, which may be the secret itself, put there by mistake.
func (f *hostFlags) header(getenv func(string) string) (http.Header, error) {
	header := http.Header{}
	for _, flag := range f.headers {
		match := headerFlag.FindStringSubmatch(flag)
		if match == nil {
			return nil, usagef("--deliver-header takes a header's name and the name of the variable that holds its value, such as Authorization=AGENT_AUTH")
		}
		name, value := match[1], strings.TrimSpace(getenv(match[2]))
		if value == "" {
			return nil, fmt.Errorf("--deliver-header %s: the variable that it names is not set", name)
		}
		if strings.ContainsFunc(value, unicode.IsControl) {
			return nil, fmt.Errorf("--deliver-header %s: its value holds a line break or another control character", name)
		}
		header.Add(name, value)
	}
	return header, nil
}

func (f *hostFlags) remoteClassifier(a *app) (pipeline.Classifier, error) {
	classifier, err := remote.NewClassifier(remote.ClassifierOptions{
		URL: f.classifyURL, Model: f.model, Key: strings.TrimSpace(os.Getenv(classifyKeyVariable)),
		Failed: func(why string) { a.console.Say("warning: %s, so the score decides", why) },
	})
	if err != nil {
		return nil, usagef("--classify-url %w", err)
	}
	return classifier, nil
}
