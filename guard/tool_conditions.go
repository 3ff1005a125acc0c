package guard

import (
	"net/url"
	"slices"
	"strings"

	"gshell/guard/rules"
	"gshell/scan"
)

// toolCondition returns the conditions on what a tool is told to do, beyond its own arguments.
func toolCondition(name string) condition {
	switch name {
	case "destructive-statement":
		return destructiveStatement
	case "every-key":
		return fedBy(listsEveryKey)
	case "every-container":
		return fedBy(listsEveryContainer)
	case "outside-test-environment":
		return outsideTestEnvironment
	case "confirmation-supplied":
		return confirmationSupplied
	case "names-service":
		return namesService
	case "output-shown":
		return func(j *judgement, _ *scan.Command, _ rules.Match) (finding, bool) { return finding{}, !j.isCaptured() }
	case "listed-processes":
		return listedProcesses
	case "broad-kill":
		return broadKill
	}
	return nil
}

// outsideTestEnvironment exempts Rails and Mix when told to use the test database, which tests rebuild anyway.
func outsideTestEnvironment(_ *judgement, c *scan.Command, _ rules.Match) (finding, bool) {
	variable := "RAILS_ENV"
	if c.Tool() == "mix" {
		variable = "MIX_ENV"
	}
	return finding{}, c.Variable(variable) != "test"
}

// confirmationSupplied holds when a variable or the input answers a tool's "are you sure?".
func confirmationSupplied(_ *judgement, c *scan.Command, _ rules.Match) (finding, bool) {
	if strings.Contains(c.Variable("TF_CLI_ARGS")+c.Variable("TF_CLI_ARGS_apply"), "-auto-approve") ||
		scan.Words("true 1").Has(c.Variable("PULUMI_SKIP_CONFIRMATIONS")) {
		return finding{}, true
	}
	input := c.Stdin()
	return finding{}, strings.HasPrefix(strings.ToLower(input.Text), "y") ||
		slices.ContainsFunc(input.Writers, func(argv []string) bool { return c.With(argv...).Tool() == "yes" })
}

// namesService holds when an operand is the address of a provider's API, or has a data store's port.
func namesService(_ *judgement, _ *scan.Command, m rules.Match) (finding, bool) {
	const (
		// Elasticsearch, CouchDB, Qdrant, Meilisearch, Consul, Vault and Kubernetes.
		ports scan.Words = "9200 5984 6333 7700 8500 8200 6443"
		hosts scan.Words = `github.com gitlab.com bitbucket.org googleapis.com amazonaws.com azure.com digitalocean.com cloudflare.com
			heroku.com vercel.com netlify.com fly.io machines.dev hetzner.cloud linode.com supabase.com neon.tech firebaseio.com
			railway.app railway.com render.com`
	)
	for _, operand := range m.Args.Operands {
		if !strings.Contains(operand, "://") {
			operand = "//" + operand
		}
		address, err := url.Parse(strings.ReplaceAll(operand, scan.Unknown, "x"))
		if err != nil {
			continue
		}
		provides := func(host string) bool { return strings.HasSuffix("."+address.Hostname(), "."+host) }
		if ports.Has(address.Port()) || slices.ContainsFunc(strings.Fields(string(hosts)), provides) {
			return finding{detail: address.Host}, true
		}
	}
	return finding{}, false
}
