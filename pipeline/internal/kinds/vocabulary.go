package kinds

import (
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/words"
)

// A role is what a word says about itself or its neighbours. One word can have several.
type role uint16

const (
	verdict       role = 1 << iota // how something went
	failure                        // a verdict that is also counted: "0 errors" is not "3 errors"
	boolean                        // a verdict that says nothing without its subject
	beforeCode                     // a short number after it is a status or exit code
	beforeStatus                   // the same, for an HTTP status only
	afterStatus                    // starts the phrase of an HTTP status
	filler                         // may stand between "status" and its code
	calendar                       // part of a date
	unit                           // belongs to the number before it
	account                        // a name may follow
	beforeAccount                  // makes "user" an object, so that a name does follow
	naming                         // a key whose value is a name
	suffix                         // ends a host or file name
	prefix                         // starts a host or package name
)

var vocabulary = map[role]string{
	verdict: `ok okay success successful successfully succeeded succeed succeeds pass passed passing
		complete completed done finished resolved recovered restored fixed healthy up down online offline
		unhealthy degraded unavailable available unreachable reachable firing critical fatal panic crash crashed
		unsuccessful aborted cancelled canceled killed timeout timed expired denied refused rejected declined
		accepted approved allowed granted blocked started stopped enabled disabled opened closed connected
		disconnected valid invalid missing lost broken not no never cannot unable
		réussi échec échoué erfolgreich fehlgeschlagen éxito exitoso falló fallido sucesso falhou
		успешно успех ошибка сбой не 成 败 敗 성 패 ✅ ❌ ✔ ✖ ✓ ✗ ⚠ 🟢 🟡 🔴`,
	verdict | failure: `fail fails failed failing failure failures error errors errored warning warnings`,
	boolean:           `true false`,
	beforeCode: `status code exit exited exitcode exitstatus statuscode errorcode returncode resultcode responsecode
		httpstatus httpcode errno errcode retcode rc signal sqlstate
		código codigo codice statut estado fehlercode код кодом статус статусом 码 碼 态 態 ド ス 드`,
	beforeStatus: `http https error returned returns returning responded response replied got received answered`,
	afterStatus: `ok created accepted moved found bad unauthorized forbidden not conflict too internal service
		gateway error`,
	filler: `is was of with to now changed from non zero 为 為 是 は が выхода возврата ошибки ответа de salida sortie`,
	calendar: `january february march april may june july august september october november december
		jan feb mar apr jun jul aug sep sept oct nov dec
		monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat sun
		today yesterday tomorrow`,
	unit: `b kb mb gb tb pb kib mib gib tib byte bytes kbps mbps gbps k m g percent
		ns us μs ms s sec secs second seconds millisecond milliseconds min mins minute minutes
		h hr hrs hour hours d day days week weeks
		am pm z utc gmt est edt cst cdt mst mdt pst pdt bst cet cest eet eest msk ist jst kst aest aedt`,
	account:       `user username account`,
	beforeAccount: `for by from of as to invalid illegal unknown authenticating`,
	naming: `id uuid guid uid user username ruser logname login host hostname rhost node pod instance
		path file filename dir url uri email token etag sha hash nonce signature`,
	suffix: `local localdomain internal cloud info online site tech json yaml html conf java toml jpeg docx xlsx
		sock lock plist dylib`,
	prefix: `com org net www`,
}

// roles is a hash table with open addressing. It is consulted for every word,
// and is several times faster than a map.
var roles = func() (table [2048]struct {
	hash uint64
	role role
}) {
	for role, list := range vocabulary {
		for word := range strings.FieldsSeq(list) {
			hash := words.Hash(words.AppendFolded(nil, word))
			i := hash % uint64(len(table))
			for table[i].role != 0 && table[i].hash != hash {
				i = (i + 1) % uint64(len(table))
			}
			table[i].hash = hash
			table[i].role |= role
		}
	}
	return table
}()

// roleOf returns the roles of the word with this hash.
func roleOf(hash uint64) role {
	i := hash % uint64(len(roles))
	for roles[i].role != 0 && roles[i].hash != hash {
		i = (i + 1) % uint64(len(roles))
	}
	return roles[i].role
}

func (r role) is(oneOf role) bool { return r&oneOf != 0 }
