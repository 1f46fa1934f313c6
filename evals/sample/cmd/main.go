// This command makes the sample repository in the folder it is given. It is safe to repeat.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/saturday/saturday/evals/sample"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: go run ./evals/sample/cmd FOLDER")
		os.Exit(2)
	}
	if err := sample.Create(context.Background(), os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
