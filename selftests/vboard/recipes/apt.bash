# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # setup sets the variables.
#
# Debian's packages, fetched and unpacked without installing them.

# The machine's apt settings apply, but sources and state are our own, so that
# Arm and source packages are to be had without changing its configuration.
private_apt() {
	"$1" -qq -o Dir::Etc::SourceList="$apt_state/sources.list" \
		-o Dir::Etc::SourceParts=/dev/null \
		-o Dir::State::Lists="$apt_state/lists" \
		-o Dir::State::Status=/dev/null -o Dir::Cache="$apt_state" \
		-o Dir::Cache::pkgcache=pkgcache.bin \
		-o APT::Architecture="$debian_arch" \
		-o APT::Architectures="$debian_arch,$(dpkg --print-architecture)" \
		-o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=true \
		"${@:2}"
}

# use_suite SUITE: for the rest of a recipe, take packages from another release of
# Debian. The machine's own keyring has to vouch for it.
use_suite() {
	suite=$1 apt_state=$cache/apt-$1$suffix
	update_lists
}

# The label tells the main archive from that of security updates.
suite_sources() {
	# shellcheck disable=SC2016 # The field is apt's to expand.
	apt-get indextargets --format 'deb $(REPO_URI) '"$suite main" \
		'Origin: Debian' 'Label: Debian' 'Identifier: Packages' | sed -n 1p
}

machine_sources() {
	# shellcheck disable=SC2016 # The fields are apt's to expand.
	apt-get indextargets --format '$(REPO_URI) $(RELEASE) main' \
		'Origin: Debian' 'Component: main' 'Identifier: Packages' |
		sort -u | sed 's/.*/deb &\ndeb-src &/'
}

update_lists() (
	local stamp=$apt_state/updated

	mkdir -p "$apt_state/lists/partial"
	exec 8>"$apt_state.lock"
	flock 8
	[[ ! -e $stamp || -n $(find "$stamp" -mmin +30) ]] || exit 0
	if [[ $suite ]]; then
		suite_sources
	else
		machine_sources
	fi >"$apt_state/sources.list"
	[[ -s $apt_state/sources.list ]] ||
		die "apt knows no Debian mirror: run apt-get update"
	private_apt apt-get update --error-on=any
	touch "$stamp"
)

# dependency PACKAGE PREFIX: the package so named that PACKAGE depends on.
dependency() {
	private_apt apt-cache depends "$1" |
		sed -n "s/^ *Depends: \($2.*\)/\1/p"
}

# unpack DEB [TAR-ARG...]
unpack() {
	dpkg-deb --fsys-tarfile "$1" | tar -x --keep-directory-symlink "${@:2}"
}
