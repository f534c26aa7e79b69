package compat

import (
	"archive/zip"
	"bytes"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/testserver"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/backends"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

// The first release's own "migrate" moved the format 1 store to each other backend.
// The archives hold what that left: the folder of a file: store, the store_dir of a
// NATS server, and the documents of MongoDB's collection "records".
func TestTheFirstReleasesStoreOnEveryOtherBackend(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(t *testing.T, folder string) (url string){
		"file": func(_ *testing.T, folder string) string { return "file:" + folder },
		"nats": func(t *testing.T, folder string) string {
			return testserver.NATS(t, testserver.Options{}, func(o *server.Options) { must(t, os.CopyFS(o.StoreDir, os.DirFS(folder))) }).URL("default")
		},
		"mongodb": startMongoDB,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := start(t, unzip(t, "testdata/release1/"+name+".zip"))

			// A backup only reads, so it can be taken before any upgrade.
			reader, err := backends.OpenReadOnly(t.Context(), url)
			must(t, err)
			var backup bytes.Buffer
			_, err = pipeline.Backup(t.Context(), reader, &backup)
			must(t, err)
			must(t, reader.Close())

			store, err := backends.Open(t.Context(), url)
			must(t, err)
			t.Cleanup(func() { must(t, store.Close()) })
			records := recordsOf(t, store)

			// The story needs a fake clock, which no server can share. So it goes on in copies.
			synctest.Test(t, func(t *testing.T) {
				time.Sleep(storyTime)
				format1.opensWhole(t, holding(t, records))
			})
			synctest.Test(t, func(t *testing.T) {
				time.Sleep(storyTime)
				restored := memory.New()
				_, err := pipeline.Restore(t.Context(), bytes.NewReader(backup.Bytes()), restored)
				must(t, err)
				format1.drains(t, restored)
			})
			takesNewWork(t, store)
		})
	}
}

// takesNewWork checks that an instance can commit on top of what the release stored.
func takesNewWork(t *testing.T, store storage.Store) {
	p := format1.open(t, store, pipeline.Options{})
	ingest(t, p, event.Duplicate, lastWord)
	ingest(t, p, event.Accepted, sequel...)
	must(t, p.Close(t.Context()))
	health, err := pipeline.Check(t.Context(), store)
	if must(t, err); len(health.Problems) > 0 || health.Format != 2 {
		t.Errorf("check finds %+v; want an intact store of format 2", health)
	}
}

func unzip(t *testing.T, path string) (folder string) {
	archive, err := zip.OpenReader(path)
	must(t, err)
	defer archive.Close()
	folder = t.TempDir()
	must(t, os.CopyFS(folder, archive))
	return folder
}

func startMongoDB(t *testing.T, folder string) (url string) {
	set := testserver.MongoDB(t, testserver.Options{})
	client, err := mongo.Connect(options.Client().ApplyURI(set.URL("")))
	must(t, err)
	defer client.Disconnect(t.Context()) //nolint:errcheck // The documents have been acknowledged.
	for dump := bytes.NewReader(read(t, folder+"/records.bson")); dump.Len() > 0; {
		document, err := bson.ReadDocument(dump)
		must(t, err)
		_, err = client.Database("tinyeventqueues").Collection("records").InsertOne(t.Context(), document)
		must(t, err)
	}
	return set.URL("default")
}
