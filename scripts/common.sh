# shellcheck shell=bash
# What the scripts share. Sourcing this moves to the root of the repository.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# NVIDIA's installers leave nvcc off the path.
PATH=$PATH:/usr/local/cuda/bin

# Installs those of the named Debian packages that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get here, so these packages are taken to be installed: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package; do
        if [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>&1) != installed* ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update --quiet=2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install --yes --quiet=2 --no-install-recommends "${missing[@]}"
}

install_build_packages() {
    install_packages build-essential cmake file git groff-base ninja-build pkg-config python3 \
        libassimp-dev libcmocka-dev libdeflate-dev libjansson-dev libkissfft-dev libopenexr-dev \
        libopenmpi-dev libstb-dev openmpi-bin zlib1g-dev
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
