package catalog

import "github.com/hpcsetup/hpcsetup/profiles/lists"

// Device is a generation of GPUs or adapters, by a range of PCI device ids in four hexadecimal digits.
type Device struct {
	First string `yaml:"first"`
	Last  string `yaml:"last"`
	Title string `yaml:"title"`
	// Level is what rules compare: a GPU's compute capability, or an adapter's ConnectX generation.
	Level string `yaml:"level"`
}

// Identify finds a device id in a table. Rules say nothing of a device that is not there.
func Identify(table []Device, id string) (Device, bool) {
	return lists.First(table, func(d Device) bool { return d.First <= id && id <= d.Last })
}
