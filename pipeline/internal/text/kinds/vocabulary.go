package kinds

import (
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

// A role is what a word says about itself or its neighbours. One word can have several.
type role uint32

const (
	verdict         role = 1 << iota // how something went
	failure                          // is counted: "0 errors" is not "3 errors"
	boolean                          // a verdict that says nothing without its subject
	beforeCode                       // a short number after it is a status or exit code
	maybeBeforeCode                  // the same, unless the number counts something
	beforeStatus                     // the same, for an HTTP status only
	afterStatus                      // starts the phrase of an HTTP status
	filler                           // may stand between "status" and its code
	preposition                      // shows that the number before it counts nothing
	calendar                         // part of a date
	unit                             // belongs to the number before it
	beforeUser                       // makes "user" an object, so that a name follows
	user                             // a name may follow
	naming                           // a key whose value is a name
	device                           // with a number, names a network interface
	beforeDevice                     // an interface follows
	suffix                           // ends a host or file name
	prefix                           // starts a host or package name
)

func (r role) is(oneOf role) bool { return r&oneOf != 0 }

// Any changed word makes a text new at the default distance, so the verdicts
// here need not be complete. They keep their force at greater distances.
var vocabulary = map[role]string{
	verdict: `ok okay success successful successfully succeeded succeed succeeds pass passed passing
		complete completed done finished resolved recovered restored fixed healthy up down online offline
		unhealthy degraded unavailable available unreachable reachable firing critical fatal panic crash crashed
		unsuccessful aborted cancelled canceled killed timeout timed expired denied refused rejected declined
		accepted approved allowed granted blocked started stopped enabled disabled opened closed connected
		disconnected valid invalid missing lost broken not no never cannot unable
		p0 p1 p2 p3 p4 sev0 sev1 sev2 sev3 sev4 2xx 3xx 4xx 5xx
		réussi échec échoué erfolgreich fehlgeschlagen éxito exitoso falló fallido sucesso falhou
		успешно успех ошибка сбой не 功 败 敗 패 ✅ ❌ ✔ ✖ ✓ ✗ ⚠ 🟢 🟡 🔴`,
	verdict | failure | beforeStatus: `fail fails failed failing failure failures error errors errored warning warnings`,
	boolean:                          `true false`,
	beforeCode: `status code exit exited exitcode exitstatus statuscode errorcode returncode resultcode responsecode
		httpstatus httpcode errno errcode retcode rc signal sqlstate severity
		código codigo codice statut estado fehlercode rückgabewert код кодом статус статусом`,
	maybeBeforeCode: `error err returned returns returning result http`,
	beforeStatus:    `https responded response replied got received answered`,
	afterStatus: `ok created accepted moved found bad unauthorized forbidden not conflict too internal service
		gateway`,
	filler: `is was of with to now changed from non zero 为 為 是 は が
		выхода возврата ошибки ответа de salida sortie`,
	preposition: `for from on in at to after while when during and but instead`,
	calendar: `january february march april may june july august september october november december
		jan feb mar apr jun jul aug sep sept oct nov dec
		monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat sun
		today yesterday tomorrow`,
	unit: `b kb mb gb tb pb kib mib gib tib byte bytes kbps mbps gbps k m g percent
		ns us μs ms s sec secs second seconds millisecond milliseconds min mins minute minutes
		h hr hrs hour hours d day days week weeks
		am pm z utc gmt est edt cst cdt mst mdt pst pdt bst cet cest eet eest msk ist jst kst aest aedt`,
	beforeUser: `for by from invalid illegal unknown authenticating`,
	user:       `user username`,
	naming: `id uuid guid uid user username ruser logname host hostname rhost node pod instance
		path file filename dir url uri token etag sha hash nonce signature`,
	device:       `eth en wlan wl lo br bond tun ppp`,
	beforeDevice: `interface iface nic`,
	suffix: `com net org edu gov mil int biz dev app xyz lan local localdomain internal svc cloud site tech
		txt log csv xml yml yaml json toml ini cfg conf sql html php cpp java jar exe dll bin dat tmp bak
		pdf png jpg jpeg docx xlsx zip tar tgz pid sock`,
	prefix: `com org net www`,
}

// roles is a hash table with open addressing. It is consulted for every word,
// whose hash is known already, and a map would make [Of] about a fifth slower.
var roles = func() (table roleTable) {
	for role, list := range vocabulary {
		for word := range strings.FieldsSeq(list) {
			hash := words.Hash(words.AppendFolded(nil, word))
			slot := &table[table.index(hash)]
			slot.hash = hash
			slot.role |= role
		}
	}
	return table
}()

type roleTable [2048]struct {
	hash uint64
	role role
}

func (t *roleTable) index(hash uint64) uint64 {
	i := hash % uint64(len(t))
	for t[i].role != 0 && t[i].hash != hash {
		i = (i + 1) % uint64(len(t))
	}
	return i
}

func (t *roleTable) of(hash uint64) role { return t[t.index(hash)].role }

func roleOf(word []byte) role { return roles.of(words.Hash(word)) }

var (
	// unspacedCodeWords is beforeCode for scripts whose every character is a token.
	unspacedCodeWords = strings.Fields("代码 代碼 状态 狀態 态码 態碼 出码 出碼 误码 誤碼 回码 回碼 コード ステータス 코드 상태")

	// These end the JSON keys under which a payload says what it is about.
	messageKeys = strings.Fields(`subject title text message msg summary description body snippet preview content
		detail details reason alert alertname error note comment output log`)
	statusKeys = strings.Fields("status state result conclusion level severity code")
)

func endsInAny(text []byte, endings []string) bool {
	for _, ending := range endings {
		if len(text) >= len(ending) && string(text[len(text)-len(ending):]) == ending {
			return true
		}
	}
	return false
}
