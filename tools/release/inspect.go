package main

import (
	"bytes"
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var abiExports = []string{"TINYBUS_MODULE_ABI_V1", "tinybus_module_init_v1", "tinybus_module_manifest_v1"}

// systemLibrary matches what every machine has. An archive cannot bring another.
var systemLibrary = regexp.MustCompile(`^(lib(c|dl|pthread|resolv)\.so\.\d|ld-linux-.*|/usr/lib/.*|/System/Library/.*|(?i:kernel32|msvcrt|api-ms-win-.*)\.dll)$`)

// linkage is what a binary offers to the system's loader, and asks of it.
type linkage struct {
	exports, libraries []string
	glibc              []string // the versions that it needs, such as "2.34"
}

// inspect checks a target's library and program without running them, and returns
// the newest glibc that they need, if any.
func inspect(t target, files contents) (glibc string, err error) {
	read := map[string]func([]byte) (linkage, error){"windows": readPE, "darwin": readMachO}[t.os]
	if read == nil {
		read = readELF
	}
	for _, name := range []string{t.library(), t.program()} {
		l, err := read(files[name])
		if err != nil {
			return "", fmt.Errorf("%s: %w", name, err)
		}
		for _, symbol := range abiExports {
			if name == t.library() && !slices.Contains(l.exports, symbol) {
				return "", fmt.Errorf("%s does not export %s", name, symbol)
			}
		}
		for _, library := range l.libraries {
			if !systemLibrary.MatchString(library) {
				return "", fmt.Errorf("%s needs %s, which a host's machine may lack", name, library)
			}
		}
		for _, version := range l.glibc {
			if numbers(version) == nil {
				return "", fmt.Errorf("%s needs GLIBC_%s, which a host's machine may lack", name, version)
			}
			if slices.Compare(numbers(version), numbers(glibc)) > 0 {
				glibc = version
			}
		}
	}
	return glibc, nil
}

func readELF(data []byte) (l linkage, err error) {
	f, err := elf.NewFile(bytes.NewReader(data))
	if err != nil || f.SectionByType(elf.SHT_DYNSYM) == nil {
		return l, err
	}
	symbols, err := f.DynamicSymbols()
	if err != nil {
		return l, err
	}
	for _, s := range symbols {
		if s.Section != elf.SHN_UNDEF {
			l.exports = append(l.exports, s.Name)
		}
	}
	needs, _ := f.DynamicVersionNeeds() // it fails if there are none
	for _, library := range needs {
		for _, need := range library.Needs {
			if version, ok := strings.CutPrefix(need.Dep, "GLIBC_"); ok {
				l.glibc = append(l.glibc, version)
			}
		}
	}
	l.libraries, err = f.ImportedLibraries()
	return l, err
}

func readMachO(data []byte) (l linkage, err error) {
	f, err := macho.NewFile(bytes.NewReader(data))
	if err != nil || f.Symtab == nil {
		return l, err
	}
	const externalAndDefined = 0x0f
	for _, s := range f.Symtab.Syms {
		if s.Type == externalAndDefined {
			l.exports = append(l.exports, strings.TrimPrefix(s.Name, "_"))
		}
	}
	l.libraries, err = f.ImportedLibraries()
	return l, err
}

func readPE(data []byte) (l linkage, err error) {
	f, err := pe.NewFile(bytes.NewReader(data))
	if err != nil {
		return l, err
	}
	imports, err := f.ImportedSymbols()
	if err != nil {
		return l, err
	}
	for _, symbol := range imports {
		_, library, _ := strings.Cut(symbol, ":")
		l.libraries = append(l.libraries, library)
	}
	l.exports, err = peExports(f)
	return l, err
}

// peExports reads the export table, which debug/pe does not.
func peExports(f *pe.File) (names []string, err error) {
	header, ok := f.OptionalHeader.(*pe.OptionalHeader64)
	if !ok {
		return nil, errors.New("not a 64-bit binary")
	}
	table := header.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_EXPORT]
	if table.Size == 0 {
		return nil, nil
	}
	var area []byte // the table, its list of names, and the names
	for _, s := range f.Sections {
		if offset := table.VirtualAddress - s.VirtualAddress; offset < s.Size {
			data, err := s.Data()
			if err != nil {
				return nil, err
			}
			area = data[offset:]
		}
	}
	at := func(address uint32) []byte {
		return area[min(int(address-table.VirtualAddress), len(area)):]
	}
	const countAt, listAt, tableSize = 24, 32, 40
	if len(area) < tableSize {
		return nil, errors.New("the export table is cut short")
	}
	list := at(binary.LittleEndian.Uint32(area[listAt:]))
	for n := binary.LittleEndian.Uint32(area[countAt:]); n > 0 && len(list) >= 4; n, list = n-1, list[4:] {
		name, _, _ := bytes.Cut(at(binary.LittleEndian.Uint32(list)), []byte{0})
		names = append(names, string(name))
	}
	return names, nil
}
