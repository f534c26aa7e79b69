package storage_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

// A condition lets only one of two rivals claim a key.
func ExampleCondition() {
	ctx, store := context.Background(), memory.New()
	defer store.Close()
	for _, rival := range []string{"first", "second"} {
		err := store.Commit(ctx, storage.Batch{
			Conditions: []storage.Condition{{Key: "owner", Value: nil}},
			Writes:     []storage.Write{{Key: "owner", Value: []byte(rival)}},
		})
		fmt.Println(rival, "is refused:", errors.Is(err, storage.ErrConflict))
	}
	// Output:
	// first is refused: false
	// second is refused: true
}
