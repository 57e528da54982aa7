package steps

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hpcsetup/hpcsetup/profiles"
)

// Notes say what the operator should know of a node, and hpcsetup leaves to the site.
func (t Target) Notes() (notes []string) {
	site := t.node.Site
	if site.Diskless {
		notes = append(notes, "its root is in memory, so changes will not outlast a boot; put them in its image with `hpcsetup export`, or apply after each boot")
	}
	if skew := t.Skew(); skew != "" {
		notes = append(notes, skew)
	}
	if site.BarsNetworkHomes && site.NetworkHomes && len(t.Profile.Users) > 0 {
		notes = append(notes, "SELinux keeps sshd from reading keys in NFS homes; allow it with `setsebool -P use_nfs_home_dirs on`")
	}
	for _, adapter := range t.node.Adapters {
		if 0 < adapter.Width && adapter.Width < adapter.MaxWidth {
			notes = append(notes, fmt.Sprintf("its adapter at %s has %d of its %d PCIe lanes, which may cap its rate; reseat it, or move it to a wider slot", adapter.Address, adapter.Width, adapter.MaxWidth))
		}
	}
	return append(notes, t.loginLimits()...)
}

// Skew says how wrong a node's clock is, if that matters.
func (t Target) Skew() string {
	skew, side := t.node.Site.Skew, "ahead of"
	if skew < 0 {
		skew, side = -skew, "behind"
	}
	if skew < 3*time.Minute {
		return ""
	}
	return fmt.Sprintf("its clock is %s %s this workstation's, which upsets signatures, builds and munge; set it, as with chrony", strings.TrimSuffix(skew.Round(time.Minute).String(), "0s"), side)
}

func (t Target) loginLimits() (notes []string) {
	const effect = ", so MPI cannot start there over SSH; "
	sshd, account := t.node.SSHD, t.Profile.Account()
	admits := func(patterns []string, names ...string) bool {
		return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
			pattern, _, _ = strings.Cut(pattern, "@")
			return slices.ContainsFunc(names, func(name string) bool { return MatchesAny([]string{pattern}, name) })
		})
	}
	for keyword, value := range t.Profile.SSHD.Settings { // sshd adds these lists up
		if strings.EqualFold(keyword, "AllowUsers") {
			sshd.AllowUsers = slices.Concat(sshd.AllowUsers, strings.Fields(value))
		} else if strings.EqualFold(keyword, "AllowGroups") {
			sshd.AllowGroups = slices.Concat(sshd.AllowGroups, strings.Fields(value))
		}
	}
	if !admits(sshd.AllowUsers, account) {
		notes = append(notes, "sshd's AllowUsers leaves out "+account+effect+"add it with AllowUsers in sshd.settings, or name a user that is allowed as run_as")
	}
	if t.Profile.RunAs == "" && !admits(sshd.AllowGroups, append([]string{profiles.DefaultAccount}, t.Profile.AccountGroups...)...) {
		notes = append(notes, "sshd lets in only the groups "+strings.Join(sshd.AllowGroups, ", ")+effect+"name one as account_groups, or a user in one as run_as")
	}
	if t.node.Site.Adopts && t.IsCompute {
		notes = append(notes, "pam_slurm lets users in only where they have a job"+effect+"use `apply --no-validate`, then `validate --launcher slurm`")
	}
	return notes
}
