package strictyaml

import (
	"encoding"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
)

const (
	day     = 24 * time.Hour
	longest = 3650 * day
)

// Duration is a length of time as people write it: 36h, 7d, 2w, "3 days", daily, weekly or monthly (30 days).
type Duration time.Duration

// UnmarshalText reads a duration from an hour to ten years. It has no unit "m", which could be minutes or months.
func (d *Duration) UnmarshalText(text []byte) error {
	word := strings.ToLower(strings.TrimSpace(string(text)))
	rest := strings.TrimLeft(word, "0123456789")
	count, err := strconv.ParseInt(word[:len(word)-len(rest)], 10, 64)
	if rest == word && len(word) > 1 {
		count, err = 1, nil
	}
	var unit time.Duration
	switch strings.TrimSpace(rest) {
	case "h", "hour", "hours", "hourly":
		unit = time.Hour
	case "d", "day", "days", "daily":
		unit = day
	case "w", "week", "weeks", "weekly":
		unit = 7 * day
	case "month", "months", "monthly":
		unit = 30 * day
	}
	if err != nil || unit == 0 || count < 1 || count > int64(longest/unit) {
		return fmt.Errorf("%q is not a time from an hour to ten years; write it like 36h, 7d, 2w, daily, weekly or monthly", text)
	}
	*d = Duration(time.Duration(count) * unit)
	return nil
}

// ParseBool reads true, yes or on, and false, no or off, in any letter case.
func ParseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither on nor off; write true or false", text)
}

func setScalar(into reflect.Value, text string) error {
	if target, ok := into.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return target.UnmarshalText([]byte(text))
	}
	switch into.Kind() {
	case reflect.String:
		into.SetString(text)
	case reflect.Bool:
		on, err := ParseBool(text)
		into.SetBool(on)
		return err
	case reflect.Int, reflect.Int64:
		n, err := strconv.ParseInt(text, 10, 32)
		if err != nil {
			return fmt.Errorf("%q is not a whole number in range; write digits only, like 10", text)
		}
		into.SetInt(n)
	default:
		return fmt.Errorf("a %s cannot be set from a file", into.Type())
	}
	return nil
}
