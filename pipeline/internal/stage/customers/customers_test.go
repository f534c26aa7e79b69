package customers_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/customers"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

func TestOnlyRepeatsAboutTheSameCustomerLowerAScore(t *testing.T) {
	restarted, p := st.Restarting(t, customers.New), st.Policy(t)
	for repeats, step := range []struct {
		text   string
		decays int
		rules  string
	}{
		{"order 1 placed", 0, ""},
		{"order 2 placed", 0, "other_customer"},
		{"order 1 placed", 1, "other_customer"},
		{"nobody is named", 3, ""},
	} {
		f := st.Facts(p, st.Trigger(step.text), 0)
		f.Decays = repeats
		said := st.Says(f, restarted().KeepApart(f))
		st.Equal(t, step.text, []any{f.Decays, said}, []any{step.decays, step.rules})
	}
}
