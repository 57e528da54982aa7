//go:build full

package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/e2e/standin"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// A hardened node differs from the lab's in many ways at once.
func TestAHardenedClusterGetsItsVerdict(t *testing.T) {
	l := NewLab(t, 2, "--link-rate", "0", "--share", "/opt")
	l.Online(t, "head", `apt-get install -y --no-install-recommends tcsh; chsh -s /usr/bin/tcsh admin; printf 'echo Bonjour\nset noclobber\n' >>/etc/csh.cshrc`)
	l.Online(t, "node01", `apt-get install -y --no-install-recommends fish; chsh -s /usr/bin/fish admin; echo 'echo Bonjour' >>/etc/fish/config.fish`)
	l.Online(t, "node02", `apt-get install -y --no-install-recommends locales; localedef -i fr_FR -f UTF-8 fr_FR.UTF-8; echo LANG=fr_FR.UTF-8 >/etc/default/locale`)
	everywhere(t, l, `echo 'admin:open sesame' | chpasswd; printf 'Defaults requiretty\nDefaults timestamp_timeout=0\nadmin ALL=(ALL) ALL\n' >/etc/sudoers.d/admin
sed -i '1i echo Bonjour; umask 077' /etc/bash.bashrc; sed -i '/^Subsystem/d' /etc/ssh/sshd_config; groupadd logins; usermod -aG logins admin; echo Authorised use only >/etc/banner`)
	for _, host := range l.Hosts() {
		l.Outside(t, host, `for d in /tmp /var/tmp /dev/shm /home /var/cache /var/log; do mount --rbind $d $d; mount -o remount,bind,noexec,nosuid,nodev $d; done; mount -t proc -o hidepid=2 proc /proc`)
		l.SetSSHD(t, host, "Banner /etc/banner\nDisableForwarding yes\nMaxSessions 4\nMaxAuthTries 3\nAllowGroups logins\nCiphers aes256-ctr\nMACs hmac-sha2-512\nKexAlgorithms ecdh-sha2-nistp384")
	}
	assert.Contains(t, l.SSH(t, "node02", "script -qec 'sudo -n true' /dev/null").Exits(1).Stdout, "mot de passe")
	profile := l.WriteProfile(t, "p", "stack: {ofed: none, mpi: mvapich@4.1}\naccount_groups: [logins]\nsshd: {root_login: no}")
	term := Open(t, "apply", profile, "--yes")
	term.Expect("sudo password").Type("open sesame", Enter).Expect("2 of 2 nodes accepted").Exits(0)
	l.Console(t, "node01", "! grep -F /opt/ /var/lib/hpcsetup/ledger/journal").Exits(0)
	l.Console(t, "head", "grep -F /opt/ /var/lib/hpcsetup/ledger/journal").Exits(0)
}

func TestWhatElseSitesHave(t *testing.T) {
	l, site := NewLab(t, 1, "--link-rate", "0"), standin.New(t)
	l.Online(t, "node01", "apt-get install -y --no-install-recommends needrestart")
	l.Online(t, "head", "apt-get install -y --no-install-recommends libfaketime")
	daemon := func(version string) standin.Package {
		return standin.Package{Name: "daemon", Version: version, Files: standin.Files{"/DEBIAN/postinst": standin.Stub("rm -f /usr/bin/daemon; cp /bin/sleep /usr/bin/daemon")}}
	}
	site.Distribution(l, daemon("1"), daemon("2"), daemon("3"), standin.Package{Name: "late", Version: "1"})
	with := func(packages string) string { return l.WriteProfile(t, "p", bare+", packages: ["+packages+"]}") }

	t.Run("an upgrade restarts no service, and waits for a busy node", func(t *testing.T) {
		applies(t, with("daemon=1"))
		l.Console(t, "node01", `echo '$nrconf{restart} = "a";' >/etc/needrestart/conf.d/site.conf
printf '[Service]\nExecStart=/usr/bin/daemon 9999\n' >/etc/systemd/system/jobs.service; systemctl start jobs`).Exits(0)
		process := func() string { return l.Console(t, "node01", "systemctl show --value -p MainPID jobs").Text() }
		before := process()
		l.Console(t, "node01", `systemd-run --unit job --uid admin sh -c 'while :; do :; done'; sleep 6`).Exits(0)
		assert.Equal(t, event.Skipped, applyJSON(t, 1, with("daemon=2"))["node01"].Status)
		l.Console(t, "node01", "systemctl stop job").Exits(0)
		applies(t, with("daemon=2"))
		assert.Equal(t, before, process())
		l.Online(t, "node01", "apt-get install -y daemon=3")
		assert.NotEqual(t, before, process(), "apt alone has needrestart restart it")
	})
	t.Run("a wrong clock is named", func(t *testing.T) {
		l.Console(t, "head", "echo -3d >/etc/faketimerc; ls /usr/lib/*/faketime/libfaketime.so.1 >/etc/ld.so.preload; rm -r /var/cache/hpcsetup/apt").Exits(0)
		defer l.Console(t, "head", "rm /etc/ld.so.preload")
		assert.Contains(t, Run(t, "plan", with("late")).Exits(1).Stdout, "its clock is 72h0m behind this workstation's")
	})
	t.Run("under SELinux what is written is relabelled", func(t *testing.T) {
		// Stand-ins: this kernel has no SELinux.
		l.Outside(t, "node01", `mount -t tmpfs none /sys/fs; mkdir -p /sys/fs/selinux/booleans; echo 1 >/sys/fs/selinux/enforce; echo 0 0 >/sys/fs/selinux/booleans/use_nfs_home_dirs`)
		defer l.Outside(t, "node01", "umount /sys/fs")
		l.Console(t, "node01", shell.Line("printf %s >/usr/sbin/restorecon", standin.Stub(`echo "$2" >>/run/relabelled`))+"chmod +x /usr/sbin/restorecon; rm /etc/hpcsetup/hostfile").Exits(0)
		applies(t, with(""))
		assert.Equal(t, "/etc/hpcsetup/hostfile", l.Console(t, "node01", "cat /run/relabelled").Text())
	})
}

func TestARepositoryThatTheSiteHadAlreadyAdded(t *testing.T) {
	l, site := NewLab(t, 1, "--link-rate", "0"), standin.New(t)
	const cuda = nvidia + "cuda/repos/debian13/x86_64/"
	site.Apt(site.Key, cuda, "", standin.Package{Name: "from-vendor", Version: "1"})
	site.Publish(site.Key, cuda+"8793F200.pub")
	site.Distribution(l, standin.Package{Name: "other", Version: "1"})
	everywhere(t, l, "echo 'deb [signed-by=/etc/apt/stand-in.asc] "+site.URL+cuda+" /' >/etc/apt/sources.list.d/cuda.list")
	Write(t, l.Path("site.yaml"), site.Catalog())
	applies(t, l.WriteProfile(t, "p", "catalog: site.yaml\n"+bare+", repositories: [cuda], packages: [from-vendor]}"))
	assert.Equal(t, "cuda.list", l.Console(t, "node01", "dpkg -s from-vendor >/dev/null; ls /etc/apt/sources.list.d").Text())
}

func TestNodesThatAdmitOnlyUsersWithJobs(t *testing.T) {
	l, profile := installed(t, 2, "libpam-slurm-adopt, "+slurmPackages)
	startSlurm(t, l, "node01", "node02")
	for _, node := range []string{"node01", "node02"} {
		l.Console(t, node, `echo 'account sufficient pam_succeed_if.so user = admin
account required pam_slurm_adopt.so' >>/etc/pam.d/sshd`).Exits(0)
	}
	assert.Contains(t, Run(t, "apply", profile, "--yes").Exits(1).Stdout, "pam_slurm lets users in only where they have a job")
	assert.Contains(t, Run(t, "validate", profile, "--launcher", "slurm").Text(), "2 of 2 nodes accepted")
	assert.Equal(t, "slurm", Run(t, "apply", profile, "--yes", "--switch", "--json").Exits(0).Summary().Verdict.Launcher)
}

func TestAJobOutlastsALogoutThatKillsTheUsersProcesses(t *testing.T) {
	l, site := NewLab(t, 1, "--link-rate", "0"), standin.New(t)
	l.Online(t, "node01", `apt-get install -y --no-install-recommends libpam-systemd; echo KillUserProcesses=yes >>/etc/systemd/logind.conf; systemctl restart systemd-logind`)
	site.Distribution(l, standin.Gated("slow", "postinst"))
	l.SSH(t, "node01", "sudo setsid -f sleep 777 >/dev/null 2>&1").Exits(0)
	l.Await(t, "node01", "! pgrep -f 'sleep 77[7]'")
	profile := l.WriteProfile(t, "p", bare+", packages: [slow]}")
	run := exec.CommandContext(t.Context(), Program, "apply", profile, "--yes", "--no-validate", "--nodes", "node01")
	require.NoError(t, run.Start())
	l.Await(t, "node01", "test -e /run/slow.begun")
	require.NoError(t, run.Process.Signal(os.Kill))
	require.Error(t, run.Wait())
	l.Await(t, "node01", "! systemctl list-units | grep session-")
	l.Console(t, "node01", "touch /run/slow.go").Exits(0)
	l.Await(t, "node01", "! pgrep -x dpkg")
	assert.True(t, strings.HasPrefix(l.Console(t, "node01", "dpkg -l slow | tail -n 1").Text(), "ii"))
}
