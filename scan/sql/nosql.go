package sql

import (
	"slices"
	"strings"
)

// mongoHarm reads JavaScript for mongosh, by the names of the methods that it calls.
func mongoHarm(s statement) string {
	for i, t := range s {
		called := s.at(i-1).is(".") && s.at(i+1).is("(")
		command := s.at(i-1).is("{") && s.at(i-3).is("RUNCOMMAND ADMINCOMMAND")
		if !called && !command {
			continue
		}
		unfiltered := s.at(i+2).is(")") || s.at(i+2).is("{") && s.at(i+3).is("}")
		switch name := strings.ToUpper(t.text); {
		case name == "DROPDATABASE":
			return "drops a database"
		case name == "DROP" || name == "DROPCOLLECTION":
			return "drops a collection"
		case name == "DROPUSER" || name == "DROPALLUSERS":
			return "drops a user"
		case name == "SHUTDOWN" || name == "SHUTDOWNSERVER":
			return "shuts down the database server"
		case (name == "DELETEMANY" || name == "REMOVE") && unfiltered:
			return "deletes every document of a collection"
		case name == "UPDATEMANY" && unfiltered:
			return "changes every document of a collection"
		}
	}
	return ""
}

func redisHarm(s statement) string {
	word := func(i int) string { return strings.ToUpper(s.at(i).text) }
	switch word(0) {
	case "FLUSHALL", "FLUSHDB":
		return "deletes every key"
	case "SHUTDOWN":
		return "shuts down the database server"
	case "REPLICAOF", "SLAVEOF":
		if word(1) != "NO" {
			return "replaces every key with another server's"
		}
	case "CLUSTER":
		if word(1) == "RESET" {
			return "resets a cluster node"
		}
	case "EVAL":
		mentions := func(command string) bool {
			return strings.Contains(word(1), "'"+command+"'") || strings.Contains(word(1), `"`+command+`"`)
		}
		everyKey := mentions("*") || slices.ContainsFunc(s, func(t token) bool { return t.text == "*" })
		if mentions("FLUSHALL") || mentions("FLUSHDB") || everyKey && (mentions("DEL") || mentions("UNLINK")) {
			return "deletes every key"
		}
	}
	return ""
}

func cypherHarm(s statement) string {
	switch {
	case s[0].is("DROP") && s.at(1).is("DATABASE USER"):
		return "drops " + strings.ToLower(s[1].text) + " " + s[2:].name()
	case s[0].is("CREATE") && s.at(2).is("REPLACE") && s.at(3).is("DATABASE"):
		return "replaces database " + s[4:].name()
	case s[0].is("MATCH") && s.index("DELETE") > 0:
		// A property map, as in (n {id: 1}), narrows a match as WHERE does.
		for i, t := range s {
			if t.is("WHERE LIMIT") || t.is("{") && s.at(i+2).is(":") {
				return ""
			}
		}
		return "deletes every node that matches, with no condition"
	}
	return ""
}
