package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// admissible matches the versions that a host prints back unchanged.
var admissible = regexp.MustCompile(`^(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}(-[0-9A-Za-z.-]+)?$`)

func checkVersion(version string) error {
	if len(version) > 32 || !admissible.MatchString(version) {
		return fmt.Errorf("a host would refuse the version %q: it takes 1.2.3 or 1.2.3-suffix, in at most 32 characters", version)
	}
	return nil
}

// nextTag bumps the highest tag of the form v1.2.3, or v0.0.0 if there is none.
func nextTag(bump string, tags []string) (string, error) {
	part := slices.Index([]string{"major", "minor", "patch"}, bump)
	if part < 0 {
		return "", fmt.Errorf("BUMP is %q; it must be patch, minor or major", bump)
	}
	highest := []int{0, 0, 0}
	for _, tag := range tags {
		if version, ok := strings.CutPrefix(tag, "v"); ok {
			if n := numbers(version); len(n) == 3 && slices.Compare(n, highest) > 0 {
				highest = n
			}
		}
	}
	highest[part]++
	clear(highest[part+1:])
	return fmt.Sprintf("v%d.%d.%d", highest[0], highest[1], highest[2]), nil
}

// numbers splits a dotted version. It is nil unless every part is a number.
func numbers(version string) (parts []int) {
	for part := range strings.SplitSeq(version, ".") {
		n, err := strconv.ParseUint(part, 10, 31)
		if err != nil {
			return nil
		}
		parts = append(parts, int(n))
	}
	return parts
}
