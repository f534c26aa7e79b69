package agent

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/child"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/spool"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
)

// A Classifier is a program that runs once for each question. It reads the argument of
// ClassifySalience from its standard input, and prints that method's reply or just the class.
type Classifier struct {
	Path string
	Args []string
	// Environment is as for a [Program].
	Environment func() []string
	Stderr      *spool.Spool
	// Failed is told why the program gave no class.
	Failed func(err error)
}

// Classify implements [pipeline.Classifier].
func (c *Classifier) Classify(ctx context.Context, e event.Event, score uint32) (event.Class, error) {
	var stdout tail
	cmd := command(ctx, c.Path, c.Args, c.Environment)
	cmd.Stdout, cmd.Stderr = &stdout, &relay{ctx: ctx, spool: c.Stderr}
	question, err := eventjson.Encode(eventjson.Question{Event: &e, Score: score})
	if err != nil {
		return "", err
	}
	err = child.Run(cmd, append(question, '\n'))
	var class event.Class
	if cmd.ProcessState != nil && cmd.ProcessState.Success() {
		class, err = classIn(stdout.reply())
	}
	if err != nil {
		err = fmt.Errorf("%s gave no class: %w", filepath.Base(c.Path), err)
		c.Failed(err)
		return "", err
	}
	return class, nil
}

func classIn(reply []byte) (event.Class, error) {
	if !bytes.HasPrefix(reply, []byte("{")) {
		reply = fmt.Appendf(nil, `{"class":%q}`, bytes.ToLower(bytes.Trim(reply, `"`)))
	}
	return eventjson.DecodeClass(reply)
}
