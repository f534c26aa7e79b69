package main

import (
	"bytes"
	"debug/buildinfo"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
)

const noticesFile = "THIRD-PARTY-NOTICES.txt"

// goLicence is the Go project's, which also covers its runtime and standard
// library. Some distributions leave it out of GOROOT.
const goLicence = "golang.org/x/sys/LICENSE"

var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|copyright|notice|patents|[\w-]+-licen[cs]e)`)

// linkedModules returns the version of each module in some Go binaries, by path.
func linkedModules(binaries ...[]byte) (map[string]string, error) {
	modules := map[string]string{}
	for _, binary := range binaries {
		info, err := buildinfo.Read(bytes.NewReader(binary))
		if err != nil {
			return nil, err
		}
		for _, m := range info.Deps {
			modules[m.Path] = m.Version
		}
	}
	return modules, nil
}

// notices joins the licence files of the modules, and that of the MinGW runtime
// if it is given. A module without one is an error.
func notices(vendor fs.FS, modules map[string]string, mingw []byte) ([]byte, error) {
	var all bytes.Buffer
	all.WriteString("The library and the program include the following software.\n")
	section := func(title string, text []byte) {
		fmt.Fprintf(&all, "\n%s\n%s\n\n%s\n", strings.Repeat("=", 80), title, bytes.TrimRight(text, "\r\n"))
	}
	add := func(title, path string) error {
		text, err := fs.ReadFile(vendor, path)
		section(title, text)
		return err
	}
	if err := add("The Go runtime and standard library", goLicence); err != nil {
		return nil, err
	}
	if mingw != nil {
		section("The MinGW-w64 runtime", mingw)
	}
	for _, module := range slices.Sorted(maps.Keys(modules)) {
		before := all.Len()
		err := fs.WalkDir(vendor, module, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case path != module && modules[path] != "":
				return fs.SkipDir
			case entry.IsDir() || !noticeName.MatchString(entry.Name()) || strings.HasSuffix(path, ".go"):
				return nil
			}
			return add(fmt.Sprintf("%s %s: %s", module, modules[module], path[len(module)+1:]), path)
		})
		if err != nil {
			return nil, err
		}
		if all.Len() == before {
			return nil, fmt.Errorf("vendor/%s has no licence file", module)
		}
	}
	return all.Bytes(), nil
}
