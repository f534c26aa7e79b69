package lexicon

// Roles is a set of things that a word or phrase can mean. Each role is a
// section of the files in lists/, where the English file describes it.
type Roles uint64

// The roles that say how something went.
const (
	Critical Roles = 1 << iota
	Failure
	Warning
	Success
	Recovery
	Inability
	Operation
	Intensifier
	Counted
	Firing
	Resolved
	Ordinary
	Condition
	Serving
	Adjective
	Trend
	Progress
	Mild
	Minor
	Defect
	Dismissal
	Proposal

	// These change the meaning of the words near them.

	Negation
	Nothing
	Hedge
	Contrast
	Conjunction
	Auxiliary
	Neutral
	Filler
	Person

	// These state a level.

	LevelInfo
	LevelWarning
	LevelError
	LevelCritical
	LevelEmergency
	LogLevel

	// These announce the value that follows them.

	LevelKey
	StatusKey
	ExitCode
	HTTPCode
	Subject
	Customer
	Job
	Item
	Reference
	Position

	// These say what the sender wants of the reader.

	Request
	Urgent
	Imperative
	Object
	Courtesy
	Bulk
	Advert
	Boilerplate
	Automatic

	// Keyword marks those of the shipped keywords that are in use. It has no section.
	Keyword
	// opensPhrase marks the first words of a longer entry.
	opensPhrase
)

// Sets of roles that are often asked about together.
const (
	Trouble = Critical | Failure | Warning
	Outcome = Trouble | Success | Recovery | Inability
	Level   = LevelInfo | LevelWarning | LevelError | LevelCritical | LevelEmergency
)

// Has reports whether r has any of roles.
func (r Roles) Has(roles Roles) bool { return r&roles != 0 }

var sections = map[string]Roles{
	"critical": Critical, "failure": Failure, "warning": Warning, "success": Success, "recovery": Recovery,
	"inability": Inability, "operation": Operation, "intensifier": Intensifier, "counted": Counted,
	"firing": Firing, "resolved": Resolved, "mild": Mild, "minor": Minor, "proposal": Proposal,
	"ordinary": Ordinary, "condition": Condition, "progress": Progress, "defect": Defect, "dismissal": Dismissal,
	"serving": Serving, "adjective": Adjective, "trend": Trend,

	"negation": Negation, "nothing": Nothing, "hedge": Hedge, "contrast": Contrast, "neutral": Neutral,
	"filler": Filler, "person": Person, "conjunction": Conjunction, "auxiliary": Auxiliary,

	"level info": LevelInfo, "level warning": LevelWarning, "level error": LevelError,
	"level critical": LevelCritical, "level emergency": LevelEmergency, "log level": LogLevel,

	"level key": LevelKey, "status key": StatusKey, "exit code": ExitCode, "http code": HTTPCode,
	"subject": Subject, "customer": Customer, "job": Job, "item": Item, "reference": Reference, "position": Position,

	"request": Request, "urgent": Urgent, "imperative": Imperative, "object": Object, "courtesy": Courtesy,
	"bulk": Bulk, "advert": Advert, "boilerplate": Boilerplate, "automatic": Automatic,
}
