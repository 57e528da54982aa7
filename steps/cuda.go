package steps

import "github.com/hpcsetup/hpcsetup/remote/shell"

func (t target) cuda() []Step {
	part, ours := t.installs("cuda")
	if !ours {
		return nil
	}
	return t.install(part, recipe{
		needs:  []string{stepCompilers},
		verify: functions("cuda") + shell.Line("verify_nvcc", t.prefix(part)+"/bin/nvcc", part.Version),
	})
}
