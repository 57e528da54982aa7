#!/bin/sh
# Installs the programs that the named jobs lack: the system's with apt, the rest into .tools from conda-forge.
set -eu
cd "$(dirname "$0")/.."

from_apt='' from_conda=''

# Each takes PROGRAM_OR_FILE PACKAGE...
present() { command -v "$1" >/dev/null || [ -e "$1" ]; }
apt() { present "$1" || { shift && from_apt="$from_apt $*"; }; }
conda() { present ".tools/bin/$1" || { shift && from_conda="$from_conda $*"; }; }

need_micromamba() {
	present micromamba || {
		echo "This needs micromamba, which most distributions do not package. See https://mamba.readthedocs.io for how to install it." >&2
		exit 1
	}
}

for job; do
	case $job in
	lab)
		apt podman podman netavark catatonit
		apt runc runc
		apt iptables iptables
		apt mmdebstrap mmdebstrap
		apt /usr/share/keyrings/debian-archive-keyring.gpg debian-archive-keyring
		apt ssh openssh-client
		apt mke2fs e2fsprogs
		;;
	test)
		need_micromamba
		apt dpkg-scanpackages dpkg-dev
		apt gpg gnupg
		;;
	full)
		apt rpmbuild rpm
		apt createrepo_c createrepo-c
		apt softhsm2-util softhsm2
		apt pkcs11-tool opensc
		conda kinit krb5
		conda goreleaser goreleaser=2.11.2
		apt git git
		apt pip3 python3-pip
		apt newuidmap uidmap
		conda apptainer apptainer=1.4.5
		;;
	lint)
		conda shellcheck shellcheck
		conda actionlint actionlint
		;;
	release) conda goreleaser goreleaser=2.11.2 ;;
	bench)
		apt pdsh pdsh
		conda ansible-playbook ansible-core=2.19 # the newest that Debian 13's Mitogen takes
		;;
	esac
done

# shellcheck disable=SC2086 # they are lists
if [ -n "$from_apt" ]; then
	present apt-get || {
		echo "Install these with your package manager:$from_apt" >&2
		exit 1
	}
	echo "Installing with apt:$from_apt"
	sudo=sudo
	[ "$(id -u)" != 0 ] || sudo=
	$sudo apt-get -qq update
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq install --yes --no-install-recommends $from_apt >/dev/null
fi

# shellcheck disable=SC2086
if [ -n "$from_conda" ]; then
	need_micromamba
	echo "Installing into .tools from conda-forge:$from_conda"
	verb=install
	[ -d .tools ] || verb=create
	micromamba $verb --quiet --yes --prefix "$PWD/.tools" --override-channels --channel conda-forge $from_conda
fi
