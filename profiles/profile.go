// Package profiles holds what the operator wants: the profile, and the lock that pins how it was met.
package profiles

import (
	"cmp"
	"slices"
	"time"

	"go.yaml.in/yaml/v4"
)

// Version is the newest format of profiles and locks that this program reads, and the one it writes.
const Version = 1

// DefaultAccount is the unprivileged account that hpcsetup creates for MPI.
const DefaultAccount = "hpcsetup"

// Profile describes one cluster.
type Profile struct {
	Version int    `yaml:"version"`
	Name    string `yaml:"name,omitempty"`
	// Preset is what the profile started from. A saved one says everything itself.
	Preset string `yaml:"preset,omitempty"`
	// Catalog is the site's own file of entries and mirrors.
	Catalog string `yaml:"catalog,omitempty"`
	SSH     SSH    `yaml:"ssh,omitempty"`
	Proxy   Proxy  `yaml:"proxy,omitempty"`
	Nodes   Nodes  `yaml:"nodes"`
	Stack   Stack  `yaml:"stack"`
	Fabric  Fabric `yaml:"fabric,omitempty"`
	SSHD    SSHD   `yaml:"sshd,omitempty"`
	Reboot  Reboot `yaml:"reboot,omitempty"`
	Users   List   `yaml:"users,omitempty,flow"`
	RunAs   string `yaml:"run_as,omitempty"`
	// AccountGroups are those of the site's that the MPI account joins, as AllowGroups may ask.
	AccountGroups List   `yaml:"account_groups,omitempty,flow"`
	Manage        Manage `yaml:"manage,omitempty"`
	Paths         Paths  `yaml:"paths,omitempty"`

	// File is where the profile was loaded from or last saved.
	File string `yaml:"-"`
	// source keeps positions for errors, and comments for saving.
	source *yaml.Node
}

// SSH overrides parts of the operator's ssh_config.
type SSH struct {
	Config string `yaml:"config,omitempty"`
	User   string `yaml:"user,omitempty"`
	Jump   List   `yaml:"jump,omitempty,flow"`
	// Client is builtin or openssh. The default is chosen for each host.
	Client string `yaml:"client,omitempty"`
}

// Stack is the software that the nodes should have.
type Stack struct {
	OS     string      `yaml:"os,omitempty"`
	GCC    Component   `yaml:"gcc,omitempty"`
	CUDA   Component   `yaml:"cuda,omitempty"`
	CuDNN  Component   `yaml:"cudnn,omitempty"`
	NCCL   Component   `yaml:"nccl,omitempty"`
	Driver Component   `yaml:"driver,omitempty"`
	OFED   Component   `yaml:"ofed,omitempty"`
	Kmods  Component   `yaml:"kmods,omitempty"`
	UCX    Component   `yaml:"ucx,omitempty"`
	MPI    Component   `yaml:"mpi,omitempty"`
	OSU    Component   `yaml:"osu,omitempty"`
	Extras []Component `yaml:"extras,omitempty,flow"`

	// Packages are the distribution's, and may come from the catalog's Repositories too. Pip goes into a virtual environment.
	Repositories List `yaml:"repositories,omitempty,flow"`
	Packages     List `yaml:"packages,omitempty,flow"`
	Pip          List `yaml:"pip,omitempty,flow"`
	// Pre runs before all else, and Post after the software is in.
	Pre  []Script `yaml:"pre,omitempty"`
	Post []Script `yaml:"post,omitempty"`

	// Settings fill the catalog's placeholders.
	Settings map[string]string `yaml:"settings,omitempty,flow"`
	// Downloads is a directory whose files are taken in place of downloads of the same name.
	Downloads string `yaml:"downloads,omitempty"`
	// Jobs limits a build, which otherwise uses every core.
	Jobs       int  `yaml:"jobs,omitempty"`
	HoldKernel bool `yaml:"hold_kernel,omitempty"`
	// Breaks names the file systems that a change of OFED's modules may break.
	Breaks   List   `yaml:"breaks,omitempty,flow"`
	LockWait string `yaml:"lock_wait,omitempty"`
}

// LockPatience is how long another program may keep the package manager.
func (s Stack) LockPatience() time.Duration {
	patience, _ := time.ParseDuration(cmp.Or(s.LockWait, "10m")) // Check vouches for it
	return patience
}

// Reboot says how nodes are rebooted, once the operator has agreed that they may be.
type Reboot struct {
	Wait string `yaml:"wait,omitempty"`
	// Batch is how many are down at once, and Failures how many may fail before the rest are left alone.
	Batch    int `yaml:"batch,omitempty"`
	Failures int `yaml:"failures,omitempty"`
}

// Patience is how long a node has to come back. Large ones test themselves for a quarter of an hour.
func (r Reboot) Patience() time.Duration {
	patience, _ := time.ParseDuration(cmp.Or(r.Wait, "30m")) // Check vouches for it
	return patience
}

// Manage lets a site keep things that it manages in another way.
type Manage struct {
	Hosts  *bool `yaml:"hosts,omitempty"`
	SSHD   *bool `yaml:"sshd,omitempty"`
	Limits *bool `yaml:"limits,omitempty"`
	Pins   *bool `yaml:"pins,omitempty"`
	// Firewall, if off, leaves a firewall that blocks MPI as it is.
	Firewall *bool `yaml:"firewall,omitempty"`
	// Slurm, if off, has hpcsetup act as though there were none.
	Slurm *bool `yaml:"slurm,omitempty"`
}

// On reads one of Manage's switches, which are on unless set.
func On(setting *bool) bool { return setting == nil || *setting }

// Paths moves what hpcsetup installs.
type Paths struct {
	Prefix  string `yaml:"prefix,omitempty"`
	Modules string `yaml:"modules,omitempty"`
}

// Prefix is the directory that software goes under.
func (p *Profile) Prefix() string { return cmp.Or(p.Paths.Prefix, "/opt/hpcsetup") }

// Account is the user that MPI runs as.
func (p *Profile) Account() string { return cmp.Or(p.RunAs, DefaultAccount) }

// Trusted returns the users who get a key for logging in from node to node.
func (p *Profile) Trusted() []string {
	users := slices.Clone(p.Users)
	if p.RunAs == "" {
		users = append(users, DefaultAccount)
	}
	slices.Sort(users)
	return slices.Compact(users)
}

// List is a sequence that may be written as a single value.
type List []string

// UnmarshalYAML reads either form.
func (l *List) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*l = List{node.Value}
		return nil
	}
	return node.Decode((*[]string)(l))
}

// MarshalYAML writes the shorter form.
func (l List) MarshalYAML() (any, error) {
	if len(l) == 1 {
		return l[0], nil
	}
	return []string(l), nil
}
