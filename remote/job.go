package remote

import (
	"context"
	_ "embed"
	"strconv"
	"time"

	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// JobFunctions defines the shell function job_holder, which names who runs the job $1, if anyone does.
//
//go:embed job.sh
var JobFunctions string

// logRate is how many bytes of their logs all nodes together may send in a second. The rest stays on them,
// because SSH would buffer megabytes of it here for each node.
const logRate = 4 << 20

func (c *Conn) jobFunctions() string {
	return shell.Set("log_rate", strconv.Itoa(logRate/max(c.pool.options.Nodes, 1))) + shell.Bare(JobFunctions)
}

// RunJob runs a script as root, detached from the connection, and streams its log.
// Jobs of one name take turns. When ctx ends the job goes on, and AwaitJob can follow it again.
func (c *Conn) RunJob(ctx context.Context, name, script string, line func(string)) error {
	holder := operator() + " since " + time.Now().UTC().Format(time.RFC3339)
	return c.Run(ctx, Command{Script: c.requireLease() + c.jobFunctions() + shell.Line("run_job", name, holder, script), Line: line, Tethered: true})
}

// AwaitJob streams the log of a job that is already running, until it ends.
func (c *Conn) AwaitJob(ctx context.Context, name string, line func(string)) error {
	return c.Run(ctx, Command{Script: c.jobFunctions() + shell.Line("await_job", name), Line: line, Tethered: true})
}

// JobLogs is the folder of a node's logs.
const JobLogs = "/var/log/hpcsetup"

// JobLog is where a job's log is on the node.
func JobLog(name string) string { return JobLogs + "/" + name + ".log" }
