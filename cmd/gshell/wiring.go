package main

import "gshell/integration"

// prepareLaunch points one run of a program at gshell.
func prepareLaunch(argv []string) (*integration.Launch, error) {
	host, err := integration.ThisHost()
	if err != nil {
		return nil, err
	}
	return integration.Prepare(host, argv)
}
