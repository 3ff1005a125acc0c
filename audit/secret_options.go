package audit

import "strings"

// findOptions hides the words that the words before them mark as secret. It
// ignores quotes, so that it also reads a command line that is quoted in another.
func (m *masking) findOptions() {
	var options optionReader
	for i, hidden := 0, 0; i < len(m.text); {
		end := m.skip(i, func(c byte) bool { return !endsWord(c) })
		if end == i {
			if !isBlank(m.text[i]) && (i == 0 || m.text[i-1] != '\\') {
				options = optionReader{}
			}
			i++
			continue
		}
		if start := m.skip(i, isQuoting); start < end {
			options.quoted = start > i
			at := options.read(strings.TrimRight(m.text[start:end], `'"\,`))
			switch {
			case i < hidden:
			case at == 0:
				hidden = m.hideValue(i)
			case at > 0:
				hidden = m.hideValue(start + at)
			}
		}
		i = end
	}
}

// findPipedPasswords hides what echo or printf pipes into a program that reads a password.
func (m *masking) findPipedPasswords() {
	const reach = 1000
	for _, reader := range [...]string{"--password-stdin", "--with-token", "sudo -S"} {
		m.each(reader, func(end int) int {
			from := max(0, end-reach)
			pipe := from + max(0, strings.LastIndexByte(m.text[from:end], '|'))
			writer := from + strings.LastIndexAny(m.text[from:pipe], ";&|\n") + 1
			for _, printer := range [...]string{"echo -n ", "echo ", "printf %s ", "printf '%s' ", `printf '%s\n' `, "printf "} {
				if n := strings.Index(m.text[writer:pipe], printer); n >= 0 {
					m.hideValue(writer + n + len(printer))
					break
				}
			}
			return end
		})
	}
}

// An optionReader is given a command's words in turn, and knows which hold secrets.
type optionReader struct {
	program  string // the latest word that named a program whose options are known
	login    bool   // the word login has been seen
	previous string
	earlier  string // the word before previous
	quoted   bool   // the word about to be read opens with a quote
}

// passwordOptions gives the short options with which a program takes a password,
// and whether it must be joined to them: after mysql's lone -p comes a database.
func passwordOptions(program string) (letters string, joined bool) {
	switch program {
	case "mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump", "7z", "7za", "rar", "unrar":
		return "p", true
	case "sshpass", "mongo", "mongosh", "mongodump", "mongorestore":
		return "p", false
	case "redis-cli", "valkey-cli":
		return "a", false
	case "zip", "unzip", "sqlcmd":
		return "P", false
	case "ldapsearch", "ldapadd", "ldapmodify":
		return "w", false
	case "ssh-keygen":
		return "NP", false
	}
	return "", false
}

// read returns the offset at which a secret starts in the next word, or -1.
func (o *optionReader) read(word string) int {
	at := o.secretIn(word)
	if at >= 0 && o.program == "sshpass" {
		o.program = "" // the options that follow are ssh's
	}
	name := word[strings.LastIndexByte(word, '/')+1:]
	if letters, _ := passwordOptions(name); at < 0 && (letters != "" || name == "curl" || name == "openssl") {
		o.program = name
	}
	o.login = o.login || word == "login"
	o.earlier, o.previous = o.previous, word
	return at
}

func (o *optionReader) secretIn(word string) int {
	previous := o.previous
	switch {
	case strings.HasPrefix(word, "-"):
		if len(word) > 2 && o.takesPassword(word[:2]) {
			return 2
		}
		if o.takesUser(word[:min(2, len(word))]) || o.program == "curl" && strings.HasPrefix(word, "--user=") {
			return afterColon(word)
		}
	case o.takesUser(previous):
		return afterColon(word)
	case o.program == "openssl" && strings.HasPrefix(word, "pass:"):
		return len("pass:")
	case o.takesPassword(previous):
		if _, joined := passwordOptions(o.program); !joined {
			return 0
		}
	case strings.HasPrefix(previous, "-") && isName(previous) && secretName(previous),
		strings.EqualFold(previous, "bearer") && len(word) >= 8 && (len(word) >= 20 || !isAllLetters(word)),
		o.quoted && strings.EqualFold(previous, "password"),
		strings.EqualFold(previous, "by") && strings.EqualFold(o.earlier, "identified"),
		o.login && previous == "password", // .netrc
		(o.earlier == "set" || o.earlier == "config") && strings.ContainsAny(previous, "_.-") && !strings.Contains(previous, "=") && secretName(previous):
		return 0
	}
	return -1
}

func (o *optionReader) takesPassword(option string) bool {
	if len(option) != 2 || option[0] != '-' {
		return false
	}
	letters, _ := passwordOptions(o.program)
	return among(option[1], letters) || o.login && option == "-p"
}

// takesUser reports whether the option is followed by user:password.
func (o *optionReader) takesUser(option string) bool {
	if o.program != "curl" || len(option) < 2 || option[0] != '-' {
		return false
	}
	return option == "--user" || option == "--proxy-user" || isAllLetters(option[1:]) && among(option[len(option)-1], "uU")
}

func afterColon(word string) int {
	if n := strings.IndexByte(word, ':'); n >= 0 {
		return n + 1
	}
	return -1
}

func isAllLetters(text string) bool {
	m := masking{text: text}
	return m.skip(0, isLetter) == len(text)
}
