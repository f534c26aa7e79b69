// Package failover tests pipelines as they are deployed: several processes on
// one namespace of a real server, which stop, die and freeze under load. It also
// measures each backend's rate, and what an idle namespace costs.
package failover
