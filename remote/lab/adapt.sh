#!/bin/sh
# Gives a container image what a bare node has.
set -eu
if [ -x /usr/local/sbin/lab-boot ]; then
	exit
elif [ -e /etc/debian_version ]; then
	apt-get update
	DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends systemd systemd-sysv dbus openssh-server sudo iproute2 procps ca-certificates
	rm -rf /var/lib/apt/lists/*
else
	dnf --assumeyes install systemd dbus openssh-server openssh-clients sudo iproute iproute-tc procps-ng hostname findutils diffutils tar gzip util-linux
	dnf clean all
fi
