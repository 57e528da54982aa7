package steps

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// SSHDDropIn sorts early, because sshd keeps the first value that it reads.
const SSHDDropIn = "/etc/ssh/sshd_config.d/00-hpcsetup.conf"

// DefaultSSHD is set where the site has no view. An MPI launch is a burst of logins, and stock sshd drops some after ten.
var DefaultSSHD = map[string]string{"MaxStartups": "100:30:200"}

// SSHD is a change to sshd's configuration. Apply puts it on trial: unless Keep is run within Grace,
// which a fresh login must do, the node takes it back, and does so at boot too.
type SSHD struct {
	Path string
	// Edit is the File or Block that holds the settings.
	Edit     Want
	Settings Content
	Grace    time.Duration
}

// Check implements Want.
func (s SSHD) Check() string { return s.Edit.Check() + "check_sshd\n" }

// Apply implements Want.
func (s SSHD) Apply() string {
	return shell.Line("arm_sshd", s.Path, s.Settings.text, strconv.Itoa(int(s.Grace.Seconds())), functions("sshd-settle")) +
		s.Edit.Apply() + "reload_sshd\n"
}

// Keep ends the trial and checks the result. It needs the Library.
func (s SSHD) Keep() string { return "settle_sshd keep\n" + s.Check() }

// Restore takes the change back now. It needs the Library.
func (SSHD) Restore() string { return "settle_sshd restore\n" }

const sshdConfig = "/etc/ssh/sshd_config"

// SSHDBlock puts the profile's settings first in sshd_config, for a container that has no sshd running.
func (t Target) SSHDBlock() Block {
	return Block{sshdConfig, true, lines(sshdLines(t.Profile.SSHD.Keywords())...)}
}

func sshdLines(settings map[string]string) (set []string) {
	for _, keyword := range slices.Sorted(maps.Keys(settings)) {
		set = append(set, keyword+" "+settings[keyword])
	}
	return set
}

func (t Target) sshd() []Step {
	settings, policy := maps.Clone(DefaultSSHD), t.Profile.SSHD.Keywords()
	among := func(keywords []string) func(string) bool {
		return func(keyword string) bool {
			return slices.ContainsFunc(keywords, func(other string) bool { return strings.EqualFold(keyword, other) })
		}
	}
	asked := slices.Collect(maps.Keys(policy))
	maps.DeleteFunc(settings, func(keyword, _ string) bool { return among(slices.Concat(t.node.SSHD.Keywords, asked))(keyword) })
	maps.Copy(settings, policy)
	if !profiles.On(t.Profile.Manage.SSHD) || len(settings) == 0 && !t.node.SSHD.Managed {
		return nil
	}
	set := sshdLines(settings)
	content := lines(append([]string{"# " + managedNote}, set...)...)
	want := SSHD{Path: SSHDDropIn, Edit: File{SSHDDropIn, content}, Settings: content, Grace: t.Profile.SSHD.Grace()}
	// The start of sshd_config itself comes before any rival. Settings stay where they were first put, so none is left behind.
	if has := t.node.SSHD; !has.DropIns || !has.InDropIn && (has.InBlock || slices.ContainsFunc(asked, among(has.Early))) {
		want.Path = sshdConfig
		want.Edit = Block{want.Path, true, content}
	}
	title := "set " + strings.Join(set, ", ") + " in sshd"
	if len(set) == 0 {
		title = "clear hpcsetup's settings from sshd"
	}
	return []Step{{
		Name: "sshd", Title: fmt.Sprintf("%s and reload it; undone unless a new login works within %.0f s", title, want.Grace.Seconds()),
		Want: want, Requires: shell.Line("require_sshd", content.text),
	}}
}
