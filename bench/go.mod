module github.com/tinyhumansai/tinyeventqueues/bench

go 1.26.0

require github.com/tinyhumansai/tinyeventqueues v0.0.0

require (
	github.com/agnivade/levenshtein v1.2.2 // indirect
	github.com/klauspost/cpuid/v2 v2.2.10 // indirect
	github.com/vmihailenco/msgpack/v5 v5.4.1 // indirect
	github.com/vmihailenco/tagparser/v2 v2.0.0 // indirect
	github.com/zeebo/xxh3 v1.1.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/text v0.44.0 // indirect
)

replace github.com/tinyhumansai/tinyeventqueues => ../
