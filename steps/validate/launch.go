package validate

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

//go:embed launch.sh
var functions string

// timedOut is the exit status that timeout(1) gives.
const timedOut = 124

// launch runs osu_bw from the sender to the receiver. Its rows count only if it returns nil.
func (t Test) launch(ctx context.Context, sender, receiver rail, l load, row func(size int, mbps float64)) error {
	ctx, cancel := context.WithTimeoutCause(ctx, l.deadline()+15*time.Second, errors.New("the node stopped answering"))
	defer cancel()
	out := output{load: l, row: row}
	err := sender.Conn.Run(ctx, remote.Command{Script: t.script(sender, receiver, l), Tethered: true, Line: func(line string) {
		if !out.read(line) {
			t.Emit(event.Log{Node: sender.Name, Line: line})
		}
	}})
	exit, exited := errors.AsType[*remote.ExitError](err)
	switch {
	case exited && exit.Status == timedOut:
		return fmt.Errorf("osu_bw gave no result in %.0f s", l.deadline().Seconds())
	case exited:
		return fmt.Errorf("osu_bw did not run: %s", out.complaintOr(exit.Error()))
	case err != nil:
		return err
	}
	return out.verify(sender.Facts.Hostname, receiver.Facts.Hostname, sender.port != nil)
}

func (t Test) script(sender, receiver rail, l load) string {
	deadline := strconv.Itoa(int(l.deadline().Seconds()))
	hosts := sender.Hostname + "," + receiver.Hostname
	script := functions + t.Environment
	options := []string{"-launcher", "ssh", "-iface", sender.link.Name, "-hosts", hosts, "-ppn", "1", "-n", "2"}
	if t.Launcher == "openmpi" {
		options = []string{"--host", hosts, "--map-by", "node", "--bind-to", "none", "-n", "2"}
		// The launcher's own traffic must keep off addresses that every node has, such as docker0's.
		subnets := strings.Join(slices.Compact([]string{sender.link.Address.Masked().String(), receiver.link.Address.Masked().String()}), ",")
		script += "export OMPI_MCA_oob_tcp_if_include=" + shell.Quote(subnets) + " PRTE_MCA_oob_tcp_if_include=" + shell.Quote(subnets) + "\n"
	}
	count := ""
	if sender.port != nil {
		count = shell.Line("packets_sent", sender.port.Device, strconv.Itoa(sender.port.Number))
	}
	mpiexec := shell.Line("timeout --foreground -k 3", append([]string{deadline, t.Mpiexec}, options...)...)
	ranks := shell.Line(` sh -c "$rank" rank`, append([]string{deadline, sender.settings(), receiver.settings(), t.OSUBw}, l.args()...)...)
	script += "exec 2>&1\n" + count + strings.TrimSpace(mpiexec) + ranks + count
	return t.Library + shell.Line("in_session", t.Account, script)
}

// settings force a rank onto its rail, whichever of UCX, libfabric and Open MPI's own transports its MPI uses.
// Left alone, each falls back quietly, and a figure would prove nothing.
func (r rail) settings() string {
	if r.port == nil {
		return fmt.Sprintf("UCX_TLS=tcp,self UCX_NET_DEVICES=%[1]s FI_PROVIDER=tcp FI_TCP_IFACE=%[1]s "+
			"OMPI_MCA_pml=ob1 OMPI_MCA_btl=tcp,self OMPI_MCA_btl_tcp_if_include=%[1]s", r.link.Name)
	}
	return fmt.Sprintf("UCX_TLS=ib,self UCX_NET_DEVICES=%s:%d OMPI_MCA_pml=ucx "+
		"OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any", r.port.Device, r.port.Number)
}
