package probe

import (
	"strings"
	"time"

	"github.com/hpcsetup/hpcsetup/profiles/facts"
)

func readSite(node *facts.Node, key string, w words) {
	switch site, sshd := &node.Site, &node.SSHD; key {
	case "clock":
		site.Clock = time.Unix(int64(w.number(0)), 0)
	case "selinux":
		site.BarsNetworkHomes = w.at(0) == "0"
	case "network-homes":
		site.NetworkHomes = true
	case "share":
		site.Share = strings.Join(w, " ")
	case "diskless":
		site.Diskless = true
	case "adopts":
		site.Adopts = true
	case "leftovers":
		node.Leftovers = true
	case "sshd":
		if sshd.Keywords = append(sshd.Keywords, w.at(0)); w.at(1) == "1" {
			sshd.Early = append(sshd.Early, w.at(0))
		}
	case "sshd-drop-ins":
		sshd.DropIns = true
	case "sshd-managed":
		sshd.Managed = true
	case "sshd-in":
		sshd.InDropIn, sshd.InBlock = sshd.InDropIn || w.at(0) == "drop-in", sshd.InBlock || w.at(0) == "block"
	case "allowusers":
		sshd.AllowUsers = append(sshd.AllowUsers, w...)
	case "allowgroups":
		sshd.AllowGroups = append(sshd.AllowGroups, w...)
	default:
		readHardware(node, key, w)
	}
}
