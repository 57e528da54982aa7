# shellcheck shell=sh disable=SC2154
# Files and marked blocks. These also run as ordinary users, in their homes.

newline='
'

fail() {
	echo "::fail $*"
	exit 1
}

# read_files FILE... looks at them all with two processes, for the check_file calls of a survey.
read_files() {
	files_read=$({ sha256sum "$@" || true; stat -Lc '%a %n' "$@" || true; } 2>/dev/null; echo .)
}

# check_file FILE DIGEST
check_file() {
	case ${files_read-} in *"$2  $1$newline"*"644 $1$newline"*) return 0 ;; esac
	[ -f "$1" ] || fail "$1 is missing"
	[ "$(sha256sum <"$1")" = "$2  -" ] || fail "$1 differs"
	[ "$(stat -Lc %a "$1")" = 644 ] || fail "$1 has the wrong mode"
}

# check_block FILE DIGEST, which is that of the block with its marks.
check_block() {
	shown=$1
	[ "${1#/}" != "$1" ] || shown=\~$USER/$1
	[ -f "$1" ] || fail "$shown is missing"
	[ "$(sed -n "/^$block_begin\$/,/^$block_end\$/p" "$1" | sha256sum)" != "$2  -" ] || return 0
	grep -qxF "$block_begin" "$1" || fail "$shown has no hpcsetup block"
	fail "the hpcsetup block in $shown differs"
}

# check_key FILE PUBLIC_KEY
check_key() {
	[ -f "$1" ] || fail "~$USER/$1 is missing"
	case $(ssh-keygen -y -P '' -f "$1" 2>/dev/null) in
	"$2"*) ;;
	*) fail "~$USER/$1 is not the cluster's key, or others can read it" ;;
	esac
}

unpack() {
	echo "$1" | base64 -d | gzip -d
}

# stage FILE starts its replacement in $staged, and commit puts that in place whole.
stage() {
	mkdir -p "$(dirname "$1")"
	target=$(readlink -f "$1")
	# One name for each node: what a crash leaves is taken up next time, and nodes that share the folder keep apart.
	read -r node </proc/sys/kernel/hostname
	staged=${target%/*}/.hpcsetup-new.$node
	trap 'rm -f "$staged"' EXIT
	rm -f "$staged"
	(umask 077 && set -C && : >"$staged")
}

commit() {
	sync "$staged"
	# A file that is a mount point, as /etc/hosts often is in a container, cannot be renamed over.
	mv -f "$staged" "$target" 2>/dev/null || { grep -qF " $target " /proc/mounts && cat "$staged" >"$target"; } || fail "$target cannot be replaced; is it immutable, or its disk full?"
	rm -f "$staged"
	relabel "$target"
	sync "$target" "${target%/*}"
}

# relabel gives what we have written the SELinux labels of its place. Some file systems take none.
relabel() {
	[ ! -e /sys/fs/selinux/enforce ] || restorecon -R "$1" 2>/dev/null || true
}

# unless_done CHECK WORK has one of the nodes that share a home do the work. A turn that was never given back is not waited for long.
unless_done() {
	for _ in $(seq 100); do
		! mkdir .ssh/.hpcsetup-turn 2>/dev/null || break
		[ -d .ssh/.hpcsetup-turn ] || break
		sleep 0.1
	done
	status=0
	(eval "$1") >/dev/null 2>&1 || {
		set +e
		(set -e; eval "$2")
		status=$?
		set -e
	}
	rmdir .ssh/.hpcsetup-turn 2>/dev/null || true
	return $status
}

# put_file FILE MODE TEXT
put_file() {
	stage "$1"
	printf %s "$3" >"$staged"
	chmod "$2" "$staged"
	commit
}

# put_block FILE first|last TEXT
put_block() {
	stage "$1"
	[ -e "$target" ] || : >"$target"
	cp -p "$target" "$staged"
	begin=$(sed -n "/^$block_begin\$/{=;q}" "$target")
	end=$(sed -n "/^$block_end\$/{=;q}" "$target")
	if [ -z "$begin$end" ]; then
		[ "$2" = first ] && begin=1 || begin=$(($(wc -l <"$target") + 2))
		end=$((begin - 1))
	elif [ -z "$begin" ] || [ "$begin" -gt "${end:-0}" ]; then
		fail "$target has lost one of the two lines that mark hpcsetup's block; remove what is left of the block"
	fi
	{
		awk "NR < $begin" "$target"
		printf '%s\n%s%s\n' "$block_begin" "$3" "$block_end"
		awk "NR > $end" "$target"
	} >"$staged"
	commit
}

drop_block() {
	grep -qsxF "$block_begin" "$1" || return 0
	grep -qxF "$block_end" "$1" || fail "$1 has lost the line that ends hpcsetup's block; remove what is left of the block"
	stage "$1"
	cp -p "$target" "$staged"
	sed "/^$block_begin\$/,/^$block_end\$/d" "$target" >"$staged"
	commit
}
