# A tag such as v0.2.0 builds the binaries, the wheels and the npm package, and publishes them.
# PyPI and npm must list this workflow as a trusted publisher. Run by hand, it only builds.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  versions:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - name: The tag is the version of every package
        if: github.ref_type == 'tag'
        run: |
          version=${GITHUB_REF_NAME#v}
          grep -qxF "version = \"$version\"" Cargo.toml
          grep -qxF "version = \"$version\"" python/Cargo.toml
          test "$(jq -r .version js/package.json)" = "$version"

  native:
    needs: versions
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      NAME: hedgerow-${{ matrix.target }}
      BINARY: target/release/hedgerow${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - name: Build the command, and run its main job
        run: |
          cargo build --release --locked
          "$BINARY" run examples/chat.jsonl
          mkdir "$NAME"
          cp "$BINARY" README.md LICENSE-* "$NAME"
          tar -czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: binary-${{ matrix.target }}
          path: ${{ env.NAME }}.tar.gz
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --locked --manifest-path python/Cargo.toml --out wheels
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.target }}
          path: wheels

  wasm:
    needs: versions
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: rustup toolchain install stable --profile minimal --target wasm32-unknown-unknown && rustup default stable
      # npm takes a trusted publisher's package only if it names the repository that built it.
      - run: |
          npm pkg set repository.url="git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git" repository.directory=js
          npm ci && npm pack
        working-directory: js
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: js/hedgerow-*.tgz

  publish:
    if: github.ref_type == 'tag'
    needs: [native, wasm]
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: built
          merge-multiple: true
      - run: mkdir dist && mv built/*.whl dist && cd built && sha256sum -- * > ../SHA256SUMS
      - uses: pypa/gh-action-pypi-publish@release/v1
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm publish ./built/hedgerow-*.tgz --access public
      - run: gh release create "$GITHUB_REF_NAME" built/* SHA256SUMS --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
