package album_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/album"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

func TestALateItemIsHeardIfItsAlbumWas(t *testing.T) {
	p, before, albums := st.Policy(t), album.New(), album.New()
	group := func(key string) func(*event.Event) { return func(e *event.Event) { e.Group = key } }
	first := st.Facts(p, st.Message("@agent which is best?", group("trip")), 0)
	first.Heard = true
	before.HearLateItems(first)
	st.Restart(t, st.Tables(before.Table()), st.Tables(albums.Table()))
	heard := func(now int64, changes ...func(*event.Event)) bool {
		f := st.Facts(p, st.Message("", changes...), now)
		albums.HearLateItems(f)
		return f.Heard
	}
	st.Equal(t, "no album, another album, another sender", []bool{heard(1), heard(1, group("pets")), heard(1, group("trip"), st.From("bo"))}, []bool{false, false, false})
	st.Equal(t, "soon, and an hour later", []bool{heard(4000, group("trip")), heard(st.Hour, group("trip"))}, []bool{true, false})
}
