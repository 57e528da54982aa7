#!/bin/sh
# Turns the tree in $1 into the image of a bare node.
set -eu
root=$1

chroot "$root" id admin >/dev/null 2>&1 || chroot "$root" useradd --create-home --shell /bin/bash --password '*' admin
echo 'admin ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/admin"
chmod 440 "$root/etc/sudoers.d/admin"

# Each host gets an identity of its own at first boot.
rm -f "$root"/etc/ssh/ssh_host_* "$root/var/lib/dbus/machine-id" "$root/etc/hosts"
: >"$root/etc/machine-id"
: >"$root/etc/resolv.conf"

# A mirror behind the site's own certificate authority must work from the lab too.
anchors=/usr/local/share/ca-certificates trust=update-ca-certificates sshd=ssh
[ -e "$root/etc/debian_version" ] || anchors=/etc/pki/ca-trust/source/anchors trust=update-ca-trust sshd=sshd
for certificate in /usr/local/share/ca-certificates/*.crt; do
	[ ! -e "$certificate" ] || cp "$certificate" "$root$anchors/"
done
chroot "$root" $trust >/dev/null

install -m 755 "$(dirname "$0")/boot.sh" "$root/usr/local/sbin/lab-boot"
cat >"$root/etc/systemd/system/lab-boot.service" <<UNIT
[Unit]
Description=Set up this lab host
After=systemd-modules-load.service
Before=$sshd.service sshd-keygen.service

[Service]
Type=oneshot
RemainAfterExit=yes
PassEnvironment=LAB_RATE
ExecStart=/usr/local/sbin/lab-boot

[Install]
RequiredBy=$sshd.service
UNIT
chroot "$root" systemctl --quiet enable lab-boot.service $sshd.service
# These have nothing to do in a container, or would reach for the network.
chroot "$root" systemctl --quiet mask console-getty.service getty-static.service sshd-keygen.service sshd-keygen.target \
	apt-daily.timer apt-daily-upgrade.timer e2scrub_all.timer e2scrub_reap.service fstrim.timer
