// Command serve runs the mock model, for trying a harness by hand. Each pair of
// arguments is a tool that the model will call, and its input:
//
//	go run ./integration/mockmodel/serve 127.0.0.1:8123 Bash '{"command":"git reset --hard"}'
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"

	"gshell/integration/mockmodel"
)

func main() {
	if len(os.Args)%2 != 0 {
		log.Fatal("usage: serve ADDRESS [TOOL INPUT]...")
	}
	model := mockmodel.New()
	go func() {
		defer model.Finish()
		for args := os.Args[2:]; len(args) > 0; args = args[2:] {
			result, err := model.Call(context.Background(), mockmodel.Call{Tool: args[0], Input: []byte(args[1])})
			if err != nil {
				log.Fatal(err)
			}
			fmt.Printf("%s %s\n%s\n\n", args[0], args[1], result)
		}
	}()
	log.Fatal(http.ListenAndServe(os.Args[1], model))
}
