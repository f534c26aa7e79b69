package paging

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

func TestPagesAreBoundedInRecordsAndBytes(t *testing.T) {
	for _, test := range []struct {
		records, size int
		want          []int
	}{
		{0, 1, []int{0}},
		{pageRecords + 1, 1, []int{pageRecords, 1}},
		{4, pageBytes / 2, []int{2, 2, 0}},
	} {
		var pages []int
		visits := 0
		err := Scan(t.Context(), "r/", func(string, []byte) error { visits++; return nil }, func(p *Page) error {
			for i := range test.records {
				if key := fmt.Sprintf("r/%05d", i); key > p.After && key < p.Before && !p.Add(key, make([]byte, test.size)) {
					break
				}
			}
			pages = append(pages, len(p.records))
			return nil
		})
		if err != nil || visits != test.records || !slices.Equal(pages, test.want) {
			t.Errorf("%+v: %d visits in pages of %v, error %v", test, visits, pages, err)
		}
	}
}

func TestScanStopsAtAnyError(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	errVisit, errRead := errors.New("visit"), errors.New("read")
	visit := func(string, []byte) error { return errVisit }
	read := func(p *Page) error { p.Add("a", []byte{1}); return nil }
	for want, got := range map[error]error{
		storage.ErrInvalid: Scan(t.Context(), "no-slash", visit, read),
		context.Canceled:   Scan(ended, "", visit, read),
		errVisit:           Scan(t.Context(), "", visit, read),
		errRead:            Scan(t.Context(), "", visit, func(*Page) error { return errRead }),
	} {
		if !errors.Is(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
