package normalize

import (
	"sync"

	"github.com/tidwall/gjson"
)

// maxRoles bounds the roles that are remembered. A bot has one in each guild.
const maxRoles = 100_000

// Roles remembers which Discord roles are the agent's own. Discord's picker
// often offers a bot's role in place of the bot, and only the GUILD_CREATE that
// starts each connection says which role that is.
//
// The zero value is ready to use, and is safe for concurrent use. A nil Roles
// remembers nothing.
type Roles struct {
	mu  sync.Mutex
	own map[botRole]bool
}

type botRole struct{ bot, role string }

// learn remembers the role, among those listed, that belongs to the bot.
func (r *Roles) learn(bot string, roles []gjson.Result) {
	if r == nil || bot == "" {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.own == nil {
		r.own = map[botRole]bool{}
	}
	for _, role := range roles {
		if scalar(role, "tags.bot_id") == bot && len(r.own) < maxRoles {
			// The hash has a fixed size, and holds no reference to the payload.
			r.own[botRole{bot, hash(scalar(role, "id"))}] = true
		}
	}
}

func (r *Roles) belongsTo(bot, role string) bool {
	if r == nil {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.own[botRole{bot, hash(role)}]
}
