package model

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/features"
)

// Under the shipped settings, a prior and a prediction that add up to promoted or more
// promote an event, and those that add up to digested or less send it to the digest.
const promoted, digested = 15, -11

func from(sender, text string) []uint32 {
	return features.Append(nil, &event.Event{Kind: event.KindTrigger, Sender: event.Sender{ID: sender}, Text: text})
}

func of(text string) []uint32 { return from("", text) }

func example(label Label, prior int, text string) Example {
	return Example{Features: of(text), Prior: prior, Label: label, Trust: 1, Fade: 1}
}

// sentence returns some of a topic's words, in any order, after words that all topics share.
func sentence(rng *rand.Rand, topic string) string {
	list := strings.Fields(topic)
	rng.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return "Notice from the estate: " + strings.Join(list[:6], " ")
}

func TestADozenLabelsSeparateTwoTopics(t *testing.T) {
	for _, topics := range [][3]string{
		{"hive queen swarm honey nectar pollen drone frame brood smoker", "kiln glaze clay wheel vase slip firing potter bowl trim", "oars keel mast sail rudder anchor hull deck tide buoy"},
		{"улей матка рой мёд нектар пыльца трутень рамка воск пасека", "печь глазурь глина круг ваза обжиг гончар миска кувшин форма", "весло киль мачта парус руль якорь корпус палуба прилив буй"},
		{"巣箱 女王 分蜂 蜂蜜 花蜜 花粉 雄蜂 巣枠 幼虫 燻煙", "窯元 釉薬 粘土 轆轤 茶碗 素焼 陶芸 湯呑 絵付 土練", "帆柱 船首 甲板 舵輪 満潮 浮標 航海 港湾 灯台 漁網"},
	} {
		for seed := range uint64(20) {
			for _, prior := range []int{0, 20} {
				rng := stagetest.Random(seed)
				var examples []Example
				for range 6 {
					examples = append(examples, example(Important, 0, sentence(rng, topics[0])), example(Unimportant, prior, sentence(rng, topics[1])))
				}
				m := Fit(examples)
				up, down := m.Predict(of(sentence(rng, topics[0])), 0), m.Predict(of(sentence(rng, topics[1])), prior)+float64(prior)
				other := m.Predict(of(sentence(rng, topics[2])), 0)
				if up < promoted || down > digested || other >= promoted || other <= digested {
					t.Errorf("%.4s, seed %d, prior %d: the topics come to %.0f, %.0f and %.0f", topics[0], seed, prior, up, down, other)
				}
			}
		}
	}
}

func TestOneSidedLabelsQuietOnlyTheirKind(t *testing.T) {
	footer := strings.Repeat(" You receive this mail because your account follows the acme project; change settings here.", 3)
	var examples []Example
	for i := range 200 {
		examples = append(examples, example(Unimportant, 0, fmt.Sprintf("[acme/shop] Nightly backup number %d finished on the primary volume.%s", 100+i, footer)))
	}
	m := Fit(examples)
	if got := m.Predict(of("[acme/shop] Nightly backup number 977 finished on the second volume."+footer), 0); got > digested {
		t.Errorf("the labelled kind gets %.0f", got)
	}
	for text, prior := range map[string]int{
		"[acme/shop] Nightly backup number 977 failed on the primary volume.": 20,
		"[acme/shop] Grace left a comment about the checkout page.":           0,
		"A parcel has arrived at the front desk.":                             0,
	} {
		stagetest.Equal(t, text, m.Predict(of(text+footer), prior), 0.0)
	}
}

func TestAFewSharedWordsDoNotQuietARequest(t *testing.T) {
	m := Fit([]Example{
		example(Unimportant, 20, "Please add this address to your contacts"),
		example(Unimportant, 20, "Please save this address in your phone book today"),
	})
	for text, quieted := range map[string]bool{"Please send me your home address": false, "Please add this address to your contacts now": true} {
		if points := m.Predict(of(text), 20); (20+points < promoted) != quieted {
			t.Errorf("%q gets %.0f points", text, points)
		}
	}
}

func TestOneLabelCountsForItsKindUntilItFades(t *testing.T) {
	x := example(Important, 0, "Wholesale order 1042 was placed")
	similar := of("Wholesale order 2077 was placed")
	m := Fit([]Example{x})
	stagetest.Equal(t, "points, familiarity and examples", []float64{m.Predict(similar, 0), m.Familiarity(similar), float64(m.Examples())}, []float64{40, 1, 1})
	stagetest.Equal(t, "familiarity of another kind", m.Familiarity(of("ok")), 0.0)
	x.Fade = 0.25
	stagetest.Equal(t, "faded points", Fit([]Example{x}).Predict(similar, 0), 10.0)
}

func randomText(rng *rand.Rand) string {
	var text strings.Builder
	for range 20 {
		fmt.Fprintf(&text, "word%c%c ", 'a'+rng.IntN(26), 'a'+rng.IntN(26))
	}
	return text.String()
}

func TestWordsThatPredictNothingLeaveTheBuiltInJudgement(t *testing.T) {
	rng := stagetest.Random(1)
	var examples []Example
	for i := range 300 {
		if i%5 == 0 {
			examples = append(examples, example(Important, 20, randomText(rng)))
		} else {
			examples = append(examples, example(Unimportant, 0, randomText(rng)))
		}
	}
	m := Fit(examples)
	for range 100 {
		text := of(randomText(rng))
		if trouble, neutral := 20+m.Predict(text, 20), m.Predict(text, 0); trouble < promoted || neutral >= promoted {
			t.Fatalf("trouble comes to %.0f, and a neutral event to %.0f", trouble, neutral)
		}
	}
}

func TestASenderIsLearned(t *testing.T) {
	rng := stagetest.Random(1)
	var examples []Example
	for range 10 {
		examples = append(examples,
			Example{Features: from("boss", randomText(rng)), Label: Important, Trust: 1, Fade: 1},
			Example{Features: from("shop", randomText(rng)), Label: Unimportant, Trust: 1, Fade: 1})
	}
	m, text := Fit(examples), randomText(rng)
	if boss, shop := m.Predict(from("boss", text), 0), m.Predict(from("shop", text), 0); boss < promoted || shop > digested {
		t.Errorf("the senders get %.0f and %.0f", boss, shop)
	}
}

func BenchmarkFullModel(b *testing.B) {
	rng := stagetest.Random(1)
	examples := make([]Example, 1024)
	for i := range examples {
		examples[i] = example(Label(i%3), 0, randomText(rng)+randomText(rng)+randomText(rng))
	}
	m, text := Fit(examples), of(randomText(rng))
	b.Run("fit", func(b *testing.B) {
		for b.Loop() {
			Fit(examples)
		}
	})
	b.Run("predict", func(b *testing.B) {
		for b.Loop() {
			m.Predict(text, 0)
		}
	})
}
