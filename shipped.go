// Package tinyeventqueues embeds the shipped configuration files and their JSON
// Schemas. The Go API is in [github.com/tinyhumansai/tinyeventqueues/pipeline].
package tinyeventqueues

import "embed"

// Files holds pipeline.json, queues.json and attention.json, and the schema of
// each, and of the hooks file, as schemas/NAME.schema.json.
//
//go:embed pipeline.json queues.json attention.json
//go:embed schemas/pipeline.schema.json schemas/queues.schema.json schemas/attention.schema.json
//go:embed schemas/hooks.schema.json
var Files embed.FS
