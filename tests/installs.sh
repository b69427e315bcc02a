#!/usr/bin/env bash
# Installs what `make wheel` built, and the last commit, outside the checkout, and runs the main job on each.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export CARGO_TARGET_DIR="$work/target"

install() {
    local name=$1
    shift
    "${PYTHON:-python3}" -m venv "$name"
    PATH=${path:-$PATH} "$name/bin/pip" install --quiet "$@"
    echo "== $name"
    PATH=/usr/bin:/bin "$name/bin/python" "$root/tests/main_job.py"
}

path=/usr/bin:/bin install newest "$root"/dist/*.whl
path=/usr/bin:/bin install oldest "$root"/dist/*.whl 'numpy==2.3.2' 'scikit-learn==1.7.2' 'pandas==2.3.3' 'tqdm==4.60.0'
install source "$root"/dist/*.tar.gz
install git "git+file://$root"

if command -v qemu-x86_64 >/dev/null; then
    echo "== without AVX"
    env -u OPENBLAS_CORETYPE qemu-x86_64 -cpu Nehalem oldest/bin/python "$root/tests/main_job.py"
fi

echo "== the crate, from its package"
cargo package --quiet --allow-dirty --manifest-path "$root/Cargo.toml"
cargo new --quiet --vcs none user
cd user
cargo add --quiet sprocket-ts --path "$CARGO_TARGET_DIR"/package/sprocket-ts-*/
sed -n '/^```rust/,/^```$/{//!p}' "$root/docs/rust.md" >src/main.rs
cargo run --quiet --release
mkdir src/bin
cp "$root"/examples/{train,predict}.rs src/bin
cargo run --quiet --release --bin train -- "$root/tests/data/format1.ts" model
cargo run --quiet --release --bin predict -- model "$root/tests/data/format1.ts" | cut -d, -f1 | paste -sd '' | grep -x abcabcabc
tree=$(cargo tree)
if grep -E 'pyo3|numpy' <<<"$tree"; then exit 1; fi
