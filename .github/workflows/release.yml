name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        # The oldest Linux, since a program needs at least the C library that it was built with.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: scripts/build-release
      - name: Install it as a user would, and run the README's example
        run: |
          TACIT_RELEASE="file://$PWD/target/dist" TACIT_PREFIX="$RUNNER_TEMP/prefix" sh packaging/install.sh
          test "$("$RUNNER_TEMP/prefix/bin/tacit" --version)" = "tacit ${GITHUB_REF_NAME#v}"
          scripts/try-installed "$RUNNER_TEMP/prefix/bin"
      - name: The same from the .deb
        if: runner.os == 'Linux'
        run: sudo dpkg --install target/dist/*.deb && scripts/try-installed /usr/bin
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: target/dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          release=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME
          sed "s|@RELEASE@|$release|" packaging/install.sh >dist/install.sh
          gh release create "$GITHUB_REF_NAME" dist/* --notes "    curl -fsSL $release/install.sh | sh"
