# shellcheck shell=bash
# What the scripts share. Sourcing this moves to the root of the repository.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the named Debian packages that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get here, so these packages are taken to be installed: $*" >&2
        return
    fi
    local package missing=()
    for package; do
        if [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>&1) != installed* ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}"
    as_root apt-get update --quiet=2
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install --yes --quiet=2 --no-install-recommends "${missing[@]}"
}

# Ubuntu 22.04 has OpenEXR 2.5. That is said before hundreds of megabytes are installed in vain.
require_openexr() {
    if pkg-config --atleast-version=3.1 OpenEXR 2>/dev/null || ! command -v apt-get >/dev/null; then
        return
    fi
    as_root apt-get update --quiet=2
    local version
    version=$(apt-cache show --no-all-versions libopenexr-dev | sed -n 's/^Version: //p')
    if dpkg --compare-versions "$version" lt 3.1; then
        echo "tessera needs OpenEXR 3.1 or later, and this system offers $version. Use Ubuntu 24.04" \
            "or Debian 12, or install a later OpenEXR and name its lib/pkgconfig folder in" \
            "PKG_CONFIG_PATH." >&2
        return 1
    fi
}

install_build_packages() {
    require_openexr
    install_packages build-essential cmake file git groff-base ninja-build pkg-config python3 \
        libassimp-dev libcmocka-dev libdeflate-dev libdraco-dev libjansson-dev libjpeg-dev \
        libkissfft-dev libmeshoptimizer-dev libopenexr-dev libopenmpi-dev libstb-dev libtiff-dev \
        libwebp-dev openmpi-bin zlib1g-dev
}

install_test_packages() {
    install_packages locales python3-numpy python3-venv qemu-user
}

# Makes .venv, with what pip's arguments name.
install_python_tools() {
    install_packages python3 python3-venv
    [[ -x .venv/bin/pip ]] || python3 -m venv .venv
    .venv/bin/pip install --quiet --disable-pip-version-check "$@"
}

# configure FOLDER [CMAKE_OPTION...]. A folder that exists keeps its generator.
configure() {
    CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S . -B "$@"
}

# build FOLDER [TARGET...]
build() {
    local targets=("${@:2}")
    cmake --build "$1" --parallel "$(nproc)" --target "${targets[@]:-all}"
}
