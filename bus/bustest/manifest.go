package bustest

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/bus/internal/frame"
	"github.com/tinyhumansai/tinyeventqueues/internal/portable"
)

const (
	maxManifestBytes = 1 << 20
	versionForm      = `\d+\.\d+\.\d+([-+][\w.+-]+)?`
)

var (
	namePattern    = regexp.MustCompile(`^[\w.+-]{1,64}$`)
	versionPattern = regexp.MustCompile(`^` + versionForm + `$`)
	rangePattern   = regexp.MustCompile(`^(\^?` + versionForm + `|>=` + versionForm + `(, *<` + versionForm + `)?)$`)
)

// ParseManifest reads a manifest, and fails where a host would refuse it.
func ParseManifest(data []byte) (bus.Manifest, error) {
	var m bus.Manifest
	if len(data) > maxManifestBytes {
		return m, errors.New("manifest: larger than 1 MiB")
	}
	var tree any
	err := portable.Check(data, frame.MaxDepth-1)
	if err == nil {
		err = errors.Join(json.Unmarshal(data, &tree), json.Unmarshal(data, &m))
	}
	if err == nil {
		err = errors.Join(checkNulls("", tree), checkFields(&m))
	}
	if err != nil {
		return bus.Manifest{}, fmt.Errorf("manifest: %w", err)
	}
	return m, nil
}

// checkNulls finds what Go writes for a nil slice, and a host refuses.
func checkNulls(key string, value any) (err error) {
	switch value := value.(type) {
	case nil:
		if key != "homepage" {
			return fmt.Errorf("%q is null", key)
		}
	case []any:
		for _, item := range value {
			err = errors.Join(err, checkNulls(key, item))
		}
	case map[string]any:
		for key, member := range value {
			err = errors.Join(err, checkNulls(key, member))
		}
	}
	return err
}

func checkFields(m *bus.Manifest) (err error) {
	need := func(ok bool, key string, value any) {
		if !ok {
			err = errors.Join(err, fmt.Errorf("%s cannot be %#v", key, value))
		}
	}
	need(m.Schema == 1, "tinybus_manifest", m.Schema)
	need(namePattern.MatchString(m.Module.Name), "module.name", m.Module.Name)
	need(len(m.Module.Version) <= 32 && versionPattern.MatchString(m.Module.Version), "module.version", m.Module.Version)
	need(frame.IsInterface(m.BusName), "bus_name", m.BusName)
	need(frame.IsPath(m.ObjectPath), "object_path", m.ObjectPath)
	need(m.OnPanic == "" || m.OnPanic == "reply" || m.OnPanic == "detach", "on_panic", m.OnPanic)
	checkInterface := func(list string, i bus.Interface) {
		need(frame.IsInterface(i.Name), list+"[].interface", i.Name)
		need(versionPattern.MatchString(i.Speaks), list+"[].speaks", i.Speaks)
		need(rangePattern.MatchString(i.Accepts), list+"[].accepts", i.Accepts)
		for _, method := range i.Methods {
			need(frame.IsMember(method), list+"[].methods[]", method)
		}
	}
	for _, i := range m.Provides {
		checkInterface("provides", i)
	}
	for _, r := range m.Requires {
		checkInterface("requires", r.Interface)
	}
	return err
}
