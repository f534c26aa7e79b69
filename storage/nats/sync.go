package nats

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/goccy/go-json"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tinyhumansai/tinyeventqueues/internal/panics"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/remote"
)

// By default JetStream acknowledges a write before it is on disk. No client can see
// the setting that changes this, but a server's monitoring port shows it.

const (
	syncRemedy = `set "sync_interval: always" in each server's jetstream block and add monitor=http://HOST:8222 to the URL, ` +
		"with each server's monitoring port and commas between; or add sync=unchecked to accept that a power cut can lose accepted events"

	maxReportBytes = 1 << 20
)

func parseMonitors(list string) (monitors []*url.URL, err error) {
	for text := range strings.SplitSeq(list, ",") {
		u, err := url.Parse(text)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
			return nil, errors.New("want URLs such as http://HOST:8222, separated by commas")
		}
		monitors = append(monitors, u)
	}
	return monitors, nil
}

// A serverReport is the part of a monitoring port's /varz that matters here.
type serverReport struct {
	ID        string `json:"server_id"`
	Name      string `json:"server_name"`
	JetStream struct {
		Config *struct {
			SyncAlways bool `json:"sync_always"`
		} `json:"config"`
	} `json:"jetstream"`
}

// syncingServers are the servers that are known to sync every write.
type syncingServers struct {
	names    map[string]bool
	failures error // of the monitors that confirmed nothing
}

// askMonitors fails if the URL gives no way to confirm syncing, or if a server says
// that it does not sync. A monitor that is down is not yet a failure.
func (c *Client) askMonitors(ctx context.Context, s settings) (syncingServers, error) {
	if len(s.monitors) == 0 && !s.syncUnchecked {
		return syncingServers{}, errors.New("cannot confirm that the servers sync each write: " + syncRemedy)
	}
	reports, failures := make([]serverReport, len(s.monitors)), make([]error, len(s.monitors))
	ctx, cancel := context.WithTimeout(ctx, remote.Scale(remote.DialTimeout, s.timeout))
	defer cancel()
	var asking sync.WaitGroup
	for i, monitor := range s.monitors {
		asking.Go(func() { reports[i], failures[i] = c.askMonitor(ctx, monitor) })
	}
	asking.Wait()

	found := syncingServers{names: map[string]bool{}}
	for i, report := range reports {
		switch host := s.monitors[i].Host; {
		case failures[i] != nil:
			found.failures = errors.Join(found.failures, fmt.Errorf("monitor %s: %w", host, failures[i]))
		case report.Name == c.conn.ConnectedServerName() && report.ID != c.conn.ConnectedServerId():
			found.failures = errors.Join(found.failures, fmt.Errorf("monitor %s belongs to another server of the same name", host))
		case report.JetStream.Config == nil:
			found.failures = errors.Join(found.failures, fmt.Errorf("monitor %s shows no JetStream", host))
		case !report.JetStream.Config.SyncAlways:
			return found, fmt.Errorf("the server with monitor %s acknowledges a write before it is on disk: %s", host, syncRemedy)
		default:
			found.names[report.Name] = true
		}
	}
	return found, nil
}

// checkMajority requires that most of a stream's servers sync. Any write has then been synced
// by one that acknowledged it, and the store still opens while a server is down.
func (s syncingServers) checkMajority(stream *jetstream.StreamInfo) error {
	confirmed := 0
	if stream.Cluster != nil {
		if s.names[stream.Cluster.Leader] {
			confirmed++
		}
		for _, replica := range stream.Cluster.Replicas {
			if s.names[replica.Name] {
				confirmed++
			}
		}
	}
	if confirmed > stream.Config.Replicas/2 {
		return nil
	}
	return errors.Join(fmt.Errorf("syncing is confirmed for only %d of the %d servers that hold stream %s: %s",
		confirmed, stream.Config.Replicas, stream.Config.Name, syncRemedy), s.failures)
}

// askMonitor's errors leave out the URL, which may hold a password.
func (c *Client) askMonitor(ctx context.Context, monitor *url.URL) (report serverReport, err error) {
	defer panics.ToError(&err)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, monitor.JoinPath("varz").String(), nil)
	if err != nil {
		return report, errors.New("the URL is malformed")
	}
	security := &tls.Config{MinVersion: tls.VersionTLS12}
	if load := c.conn.Opts.RootCAsCB; load != nil {
		security.RootCAs, err = load()
		if err != nil {
			return report, err
		}
	}
	// A client of its own takes no proxy from the environment, and follows no redirect.
	client := http.Client{
		Transport:     &http.Transport{TLSClientConfig: security, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return report, errors.Unwrap(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || json.NewDecoder(io.LimitReader(response.Body, maxReportBytes)).Decode(&report) != nil {
		return report, fmt.Errorf("the answer, with status %d, is not a NATS server's", response.StatusCode)
	}
	return report, nil
}
