package main

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

// numberFlag adds a flag for a whole number. Unlike pflag's own, it does not take 010 for octal.
func numberFlag(cmd *cobra.Command, n *int, name string, initial int, usage string) {
	*n = initial
	cmd.Flags().Var((*decimal)(n), name, usage)
}

type decimal int

func (d *decimal) String() string { return strconv.Itoa(int(*d)) }

func (*decimal) Type() string { return "int" }

func (d *decimal) Set(text string) error {
	n, err := strconv.Atoi(text)
	if errors.Is(err, strconv.ErrRange) {
		return errors.New("the number is too large")
	} else if err != nil {
		return errors.New("it takes a whole number")
	}
	*d = decimal(n)
	return nil
}

// A percent is a flag's value from 0 to 100, with or without its sign.
type percent float64

func (p *percent) String() string { return strconv.FormatFloat(float64(*p), 'f', -1, 64) }

func (*percent) Type() string { return "percent" }

func (p *percent) Set(text string) error {
	n, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
	if isInRange := n >= 0 && n <= 100; err != nil || !isInRange {
		return errors.New("it takes a percentage from 0 to 100")
	}
	*p = percent(n)
	return nil
}
