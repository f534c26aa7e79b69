package main

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	linux   = target{"linux", "amd64"}
	windows = target{"windows", "amd64"}
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v; want an error with %q", err, words)
	}
}

func keys(chosen []platform) string {
	var all []string
	for _, p := range chosen {
		all = append(all, p.key)
	}
	return strings.Join(all, " ")
}

func TestNextTag(t *testing.T) {
	const tags = " v1.9.7 v1.10.3 v2.0.0-rc1 v3 9.9.9"
	for args, want := range map[string]string{
		"patch": "v0.0.1", "minor": "v0.1.0",
		"patch" + tags: "v1.10.4", "minor" + tags: "v1.11.0", "major" + tags: "v2.0.0",
	} {
		var out strings.Builder
		check(t, run(t.Context(), strings.Fields("next "+args), &out))
		if out.String() != want+"\n" {
			t.Errorf("next %s is %q; want %s", args, &out, want)
		}
	}
	wantError(t, run(t.Context(), []string{"next", ""}, nil), "patch, minor or major")
}

func TestVersionsThatAHostAdmits(t *testing.T) {
	for _, version := range []string{"1.20.3", "0.0.0-dev", "0.4.0-12-g1a2b3c4-dirty"} {
		check(t, checkVersion(version))
	}
	for _, version := range []string{"", "v1.2.3", "1.2", "01.2.3", "1.2.3+x", "1.2.3-" + strings.Repeat("x", 27)} {
		wantError(t, checkVersion(version), "refuse")
	}
}

func TestChoosePlatforms(t *testing.T) {
	chosen, err := choose([]string{"windows-11-arm64", "linux/arm64", "ubuntu-22.04-arm64"})
	check(t, err)
	if got, want := keys(chosen), "ubuntu-22.04-arm64 ubuntu-24.04-arm64 windows-11-arm64"; got != want {
		t.Errorf("got %s; want %s", got, want)
	}
	_, err = choose([]string{"linux/arm64", "plan9/386"})
	wantError(t, err, `unknown platform "plan9/386"`)
}

func TestTheReleaseWorkflowBuildsEveryKey(t *testing.T) {
	workflow, err := os.ReadFile("../../.github/workflows/release.yml")
	check(t, err)
	var names []string
	for line := range strings.Lines(string(workflow)) {
		_, list, _ := strings.Cut(line, ", platforms: ")
		names = append(names, strings.Fields(strings.TrimRight(list, "}\n"))...)
	}
	chosen, err := choose(names)
	check(t, err)
	if len(chosen) != 11 {
		t.Errorf("it builds %s", keys(chosen))
	}
}

func TestAKeyNeverPromisesAnOlderGlibcThanTheBuildNeeds(t *testing.T) {
	for glibc, want := range map[string]string{"2.4": "ubuntu-22.04-x86_64", "2.35": "ubuntu-22.04-x86_64", "2.38": "ubuntu-24.04-x86_64"} {
		got, err := keysFor(linux, nil, glibc)
		check(t, err)
		if keys(got) != want {
			t.Errorf("glibc %s gets %s; want %s", glibc, keys(got), want)
		}
	}
	_, err := keysFor(linux, platforms, "2.38")
	wantError(t, err, "ubuntu-22.04-x86_64 promises 2.35")
	_, err = keysFor(linux, nil, "2.40")
	wantError(t, err, "no platform key")
}

func TestArchivesAreRepeatableAndComplete(t *testing.T) {
	for _, target := range []target{linux, windows} {
		files := contents{target.library(): []byte("library"), target.program(): []byte("program"), "schemas/a.json": []byte("{}")}
		first, err := files.pack(target)
		check(t, err)
		for range 10 {
			if again, _ := files.pack(target); !bytes.Equal(first, again) {
				t.Fatalf("%s: the bytes vary", target)
			}
		}
		got, err := unpack(first, target)
		check(t, err)
		if !maps.EqualFunc(got, files, bytes.Equal) {
			t.Errorf("%s: got %q", target, got)
		}
		for name, words := range map[string]string{"../out": "not a plain file", "sub/" + target.library(): "alone"} {
			bad := maps.Clone(files)
			bad[name] = nil
			data, err := bad.pack(target)
			check(t, err)
			_, err = unpack(data, target)
			wantError(t, err, words)
		}
	}
}

func TestChecksums(t *testing.T) {
	dir := t.TempDir()
	for _, p := range platforms {
		wantError(t, gather(dir, "1.2.3"), p.archive("1.2.3"))
		data, err := contents{p.library(): []byte("abc")}.pack(p.target)
		check(t, err)
		check(t, os.WriteFile(filepath.Join(dir, p.archive("1.2.3")), data, 0o644))
	}
	check(t, gather(dir, "1.2.3"))

	const (
		name = "tinyeventqueues-1.2.3-windows-11-arm64.zip"
		abc  = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
	)
	archive, list := filepath.Join(dir, name), filepath.Join(dir, checksumFile)
	text, err := os.ReadFile(list)
	check(t, err)
	archives, libraries, _ := strings.Cut(string(text), "[library_sha256]\n")
	if !strings.HasPrefix(archives, "[sha256]\n") || strings.Count(archives, " = ") != 11 || !strings.Contains(libraries, `"`+name+`" = "`+abc+`"`) {
		t.Fatalf("checksum.toml is\n%s", text)
	}
	_, err = readChecked(archive, windows)
	check(t, err)

	check(t, os.WriteFile(list, bytes.ReplaceAll(text, []byte(abc), []byte("00")), 0o644))
	wantError(t, verify(t.Context(), "", []string{archive}, nil), "its library's SHA-256 is "+abc)
	check(t, os.WriteFile(archive, []byte("abc"), 0o644))
	wantError(t, verify(t.Context(), "", []string{archive}, nil), "its SHA-256 is "+abc)
	wantError(t, verify(t.Context(), "", []string{list}, nil), "the name is not like")
}

func TestNotices(t *testing.T) {
	vendor := fstest.MapFS{}
	for _, path := range []string{goLicence, "a/LICENSE.md", "a/inner/NOTICE", "a/SQLITE-LICENSE", "a/v2/COPYING", "a/license.go", "a/README", "unused/LICENSE", "bare/bare.go"} {
		vendor[path] = &fstest.MapFile{Data: []byte("<" + path + ">")}
	}
	text, err := notices(vendor, map[string]string{"a": "v1.0.0", "a/v2": "v2.0.0"}, []byte("<mingw>"))
	check(t, err)
	for part, want := range map[string]int{
		"<" + goLicence: 1, "a v1.0.0: LICENSE.md\n\n<a/LICENSE.md>": 1, "<a/inner/NOTICE>": 1, "<a/SQLITE-LICENSE>": 1, "<a/v2/COPYING>": 1,
		"MinGW-w64 runtime\n\n<mingw>": 1, "license.go": 0, "README": 0, "unused": 0,
	} {
		if got := bytes.Count(text, []byte(part)); got != want {
			t.Errorf("%q appears %d times; want %d", part, got, want)
		}
	}
	_, err = notices(vendor, map[string]string{"bare": "v1.0.0"}, nil)
	wantError(t, err, "vendor/bare has no licence")
}

func TestAWindowsArchiveNeedsTheLicenceOfItsCRuntime(t *testing.T) {
	t.Setenv("LICENCE_FOR_windows_amd64", "")
	toolchain := func(licence string) (compiler string) {
		root := t.TempDir()
		check(t, os.CopyFS(root, fstest.MapFS{"bin/cc.exe": {Mode: 0o755}, licence: {Data: []byte(licence)}}))
		return filepath.Join(root, "bin", "cc.exe")
	}
	want := func(target target, compiler, licence string) {
		t.Helper()
		if got, err := target.mingwLicence(compiler); err != nil || string(got) != licence {
			t.Errorf("%s: got %q, %v; want %q", target, got, err, licence)
		}
	}
	for _, licence := range []string{"bin/lib/libc/mingw/COPYING", "lib/zig/libc/mingw/COPYING", "share/doc/mingw-w64-common/copyright"} {
		want(windows, toolchain(licence), licence)
		want(linux, toolchain(licence), "")
	}

	compiler := toolchain("bin/elsewhere")
	_, err := windows.mingwLicence(compiler)
	wantError(t, err, "name its file in LICENCE_FOR_windows_amd64")
	t.Setenv("LICENCE_FOR_windows_amd64", filepath.Join(filepath.Dir(compiler), "elsewhere"))
	want(windows, compiler, "bin/elsewhere")
}
