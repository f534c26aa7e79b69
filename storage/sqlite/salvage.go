package sqlite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/internal/location"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/check"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/localfile"
)

// Salvage visits what can be read of a namespace, even in a file that [Open] refuses
// as damaged. It changes nothing. No other handle may have the file open. It fails
// with storage.ErrLostCommits if the latest commits are gone without a trace.
func Salvage(ctx context.Context, url string, visit func(key string, value []byte) error) error {
	path, namespace, err := location.Path(url, "sqlite")
	if err != nil {
		return fmt.Errorf("sqlite: %w", err)
	}
	s, err := OpenReadOnly(ctx, url)
	if err == nil {
		if s.Verify(ctx) == nil {
			return errors.Join(s.Scan(ctx, "", visit), s.Close())
		}
		_ = s.Close() // The file is known to be damaged.
	} else if localfile.NothingToSalvage(err) {
		return err
	}
	file, err := openForSalvage(ctx, path)
	if err != nil {
		return fmt.Errorf("sqlite: salvage: %w", err)
	}
	defer file.close()
	return salvageRows(ctx, file, namespace, visit)
}

// openForSalvage returns the pages as the last acknowledged commit left them. If that
// commit cannot be found it fails, since an earlier state would pass for a whole store.
func openForSalvage(ctx context.Context, path string) (*pages, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	file, err := openPages(path)
	if err != nil {
		return nil, err
	}
	recorded := markersOf(path).LastCommit()
	err = lostCommits(path, recorded, counterIn(ctx, file))
	if err != nil && file.log != nil {
		file.readLog(true)
		err = lostCommits(path, recorded, counterIn(ctx, file))
	}
	if err != nil {
		file.close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	return file, nil
}

func counterIn(ctx context.Context, file *pages) localfile.Commit {
	for c := range file.cells(ctx, tableLeaf) {
		if c.name == counterRow {
			return localfile.ParseCommit(c.last)
		}
	}
	return localfile.Commit{}
}

// A rowName is a row's namespace and key.
type rowName struct{ namespace, key string }

// family is the first part of the key, which many records share.
func (n rowName) family() rowName {
	first, _, _ := strings.Cut(n.key, "/")
	return rowName{n.namespace, first}
}

// salvageRows visits the rows of every page that still reads as one of the table's. A
// row's name is stored in the index too, so it is known even if one of the two is damaged.
func salvageRows(ctx context.Context, file *pages, namespace string, visit func(string, []byte) error) error {
	indexed := map[uint64]rowName{} // by row id
	for c := range file.cells(ctx, indexLeaf, indexBranch) {
		indexed[bigEndian(c.last)] = c.name
	}
	certain, families := map[rowName]bool{}, map[rowName]bool{}
	for c := range file.cells(ctx, tableLeaf) {
		if indexed[c.rowID] == c.name {
			certain[c.name], families[c.name.family()] = true, true
		}
	}
	for c := range file.cells(ctx, tableLeaf) {
		names := []rowName{c.name}
		if other, ok := indexed[c.rowID]; ok && other != c.name {
			names = likelyNames(c.name, other, certain, families)
		}
		for _, name := range names {
			if name.namespace != namespace || check.Key(name.key) != nil || len(c.last) == 0 {
				continue
			}
			if err := visit(name.key, c.last); err != nil {
				return err
			}
		}
	}
	// What is left in the index are rows that no page's header leads to.
	maps.DeleteFunc(indexed, func(_ uint64, name rowName) bool { return name.namespace != namespace || certain[name] })
	for c := range file.search(ctx, namespace, indexed) {
		if check.Key(c.name.key) != nil || len(c.last) == 0 {
			continue
		}
		if err := visit(c.name.key, c.last); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// likelyNames chooses between a row's own name and the index's. It returns both if it
// cannot, since a spare record costs less than a lost one.
func likelyNames(own, indexed rowName, certain, families map[rowName]bool) []rowName {
	switch {
	case certain[own]: // Another row has that name.
		return []rowName{indexed}
	case certain[indexed], families[own.family()] && !families[indexed.family()]:
		return []rowName{own}
	case families[indexed.family()] && !families[own.family()]:
		return []rowName{indexed}
	}
	return []rowName{own, indexed}
}
