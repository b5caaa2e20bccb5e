package main

import (
	"errors"
	"strconv"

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
