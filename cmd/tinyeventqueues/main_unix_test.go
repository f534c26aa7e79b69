//go:build unix

package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/cli"
)

// TestMain lets the test binary be the command.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "run" {
		main()
	}
	os.Exit(m.Run())
}

func TestCtrlCLetsATurnFinish(t *testing.T) {
	dir := t.TempDir()
	store, gate := "--storage=sqlite:"+filepath.Join(dir, "agent.db"), filepath.Join(dir, "gate")
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(syscall.Mkfifo(gate, 0o600))
	release, err := os.OpenFile(gate, os.O_RDWR, 0)
	check(err)
	defer release.Close()

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, os.Args[0], "run", store, "--exec=sh", "--arg=-c", `--arg=echo started; read -r line < "$0"`, "--arg="+gate)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdin, err := cmd.StdinPipe()
	check(err)
	stdout, err := cmd.StdoutPipe()
	check(err)
	check(cmd.Start())
	_, err = io.WriteString(stdin, `{"event_id":"1","source":"s","conversation_key":"c","sender":{"id":"u"},"kind":"mention","text":"/go","received_at_ms":4000000000000}`)
	check(err)
	_, err = bufio.NewReader(stdout).ReadString('\n')
	check(err)

	// A terminal signals the whole process group.
	check(syscall.Kill(-cmd.Process.Pid, syscall.SIGINT))
	_, err = release.WriteString("\n")
	check(err)
	check(cmd.Wait())

	var out strings.Builder
	cli.Main(ctx, []string{"explain", "s", "1", "--json", store}, nil, &out, &out)
	if !strings.Contains(out.String(), `"disposition":"delivered"`) || !strings.Contains(out.String(), `"attempts":1`) {
		t.Errorf("after Ctrl-C: %s", &out)
	}
}
