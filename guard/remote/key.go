package remote

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// A Key is an API key and where it was found.
type Key struct {
	Value  string
	Source string // such as $TYPESAFE_API_KEY, or a file's path
}

// FindKey reads a key from the variable, or else from the file, which only its
// owner may be able to read. With neither named there is no key and no error.
func FindKey(variable, file string) (Key, error) {
	if value := strings.TrimSpace(os.Getenv(variable)); value != "" {
		return Key{value, "$" + variable}, nil
	}
	if file != "" {
		value, err := readKey(file)
		if err != nil {
			return Key{}, fmt.Errorf("no key: %w", err)
		}
		return Key{value, file}, nil
	}
	if variable != "" {
		return Key{}, errors.New("no key: $" + variable + " is not set")
	}
	return Key{}, nil
}

func readKey(file string) (string, error) {
	info, err := os.Stat(file)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Mode().Perm()&0o077 != 0 {
		return "", fmt.Errorf("%s must be a file that only you can read (chmod 600)", file)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	words := strings.Fields(strings.TrimPrefix(string(data), "\ufeff"))
	if len(words) != 1 {
		return "", fmt.Errorf("%s must hold the key and nothing else", file)
	}
	return words[0], nil
}
