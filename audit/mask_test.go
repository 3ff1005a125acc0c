package audit

import (
	"slices"
	"strings"
	"testing"
)

// In these cases «…» marks what must be masked. Tokens are put together here so
// that no secret scanner takes this file for a leak.
var maskCases = []string{
	"git clone https://«ghp_" + strings.Repeat("a1", 18) + "»@github.com/o/r",
	"echo «sk-ant-api03-" + strings.Repeat("Xy", 20) + "» «AKIA" + "IOSFODNN7EXAMPLE»",
	`printf 'a\n«xoxb-` + `1234567890-abcdefghij»'`,
	"curl x?next=a%3D«eyJ" + strings.Repeat("hb9", 12) + ".e30.c2ln»",
	"psql postgres://app:«p@ss:w0rd»@db:5432/main",
	"redis://:«hunter2»@cache",
	`curl -H "Authorization: Bearer «abc»" -H 'X-Api-Key: «k1»' https://example.com`,
	`curl -H 'authorization:Basic «dXNlcjpw»' -H "Cookie: «a=1»; «sid=2»" x; ls`,
	`curl -u admin:«hunter2» x; curl -sSu 'admin:«hunter2»' x; curl --user=a:«b» x`,
	`curl 'https://x/?a=1&access_token=«abc»&b=2'`,
	`curl -d '{"user":"a","password":"«two words»","apiKey": "«k»"}' x`,
	`curl -d "{\"client_secret\": \"«abc»\"}" x`,
	"mysql -u root -p«hunter2» shop",
	"mysqldump \\\n  -p'«two words»' shop",
	"sshpass -p «hunter2» ssh -p 22 host",
	"docker login -u me -p «hunter2» registry",
	`echo «hunter2» | docker login --password-stdin; printf '%s' "«a b»"|gh auth login --with-token; echo -n "$P" | sudo -S ls`,
	"redis-cli -a «hunter2» ping",
	"openssl enc -pass pass:«hunter2»",
	`tool --password «hunter2» --token=«abc» --api-key "«a b»" --name x`,
	"PGPASSWORD=«x» DB_PASS=«y» STRIPE_KEY=«z» MYSQL_PWD=«w» make",
	`export SECRET_KEY_BASE="«a\"b c»"; ls`,
	`TOKEN='«$2b$10$abc»'`,
	`eval 'API_TOKEN='"'"'«a b»'"'"' make' < /dev/null`,
	`eval 'API_TOKEN='\''«a b»'\'' make'`,
	"aws configure set aws_secret_access_key «abc/def»",
	"npm config set //r.example/:_authToken «abc»",
	`psql -c "ALTER USER a PASSWORD '«x y»'"; mysql -e "CREATE USER a IDENTIFIED BY '«x»'"`,
	"cat > .env <<EOF\r\nAPI_KEY=«abc»\r\nPORT=80\r\nEOF",
	"cat <<EOF\naws_secret_access_key = «abc/def»\npassword: «hunter2»\nmachine h login me password «pw»\nEOF",
	"cat <<EOF\n-----BEGIN OPENSSH " + "PRIVATE KEY-----«\nb3BlbnNz\nAAAA+/==\n»-----END OPENSSH PRIVATE KEY-----\nEOF",
	`{"k": "-----BEGIN ` + `PRIVATE KEY-----«\nMIIE\n»-----END PRIVATE KEY-----\n"}`,
	"-----BEGIN RSA " + "PRIVATE KEY-----«\nProc-Type: 4,ENCRYPTED\n\nMIIE»\nrm -rf build",

	// A mask must never hide a command.
	`TOKEN=$(rm -rf x) PASSWORD="$(cat f)" SECRET=$OTHER API_KEY="${KEY}" make`,
	"TOKEN=\"«a»$(rm -rf x)\" SECRET=\"«a»`rm y`\"",
	`TOKEN=«a»;rm -rf x`,
	`TOKEN=""; rm -rf "x"`,
	`grep "TOKEN=" .env && rm "x"`,
	`echo "TOKEN='"; rm -rf x; echo "'"`,
	`git clone https://me:$TOKEN@host/r`,

	// Nor what merely resembles a secret.
	"mkdir -p a/b; ssh -p 22 host; docker run -p 80:80 -u 1:1 mysql; mysql -p shop",
	"PWD=/a SSH_AUTH_SOCK=/s GIT_AUTHOR_NAME=x TOKEN_FILE=f TOKENIZERS_PARALLELISM=false max_tokens=5",
	"sort --key=2 f; docker login --password-stdin registry; psql --no-password shop",
	"pip install sk-learn-model-selection-tools; git checkout 3f786850e387550fdab836ed7e6dc881de23001b",
	"token = lexer.next()\nif token == x: pass",
	"git commit -m 'fix the password reset for bearer tokens'; ssh git@host:22; curl http://host:80/a@b",
	"-----BEGIN CERTIFICATE-----\nMIIE\n-----END CERTIFICATE-----",
}

func plainAndMasked(marked string) (plain, masked string) {
	for {
		before, rest, found := strings.Cut(marked, "«")
		if !found {
			return plain + marked, masked + marked
		}
		var secret string
		secret, marked, _ = strings.Cut(rest, "»")
		plain, masked = plain+before+secret, masked+before+Masked
	}
}

func TestMask(t *testing.T) {
	for _, c := range maskCases {
		plain, want := plainAndMasked(c)
		if got := Mask(plain); got != want {
			t.Errorf("Mask(%q)\n got %q\nwant %q", plain, got, want)
		}
	}
}

func TestMaskArgs(t *testing.T) {
	for _, c := range [][]string{
		{"env", "DB_PASSWORD=«two words; $more»", "make"},
		{"tool", "--password", "«two words»", "--token=«$x y»", "file"},
		{"/usr/bin/mysql", "-p«a b»", "shop"},
		{"curl", "-u", "me:«a b»", "-H", "Authorization: token «abc»", "https://a:«b»@host"},
		{"bash", "-c", "TOKEN=«abc» rm -rf x"},
		{"ssh", "host", "TOKEN=«abc» deploy --password «x» now"},
		{"mkdir", "-p", "token", "secret"},
	} {
		var argv, want []string
		for _, arg := range c {
			plain, masked := plainAndMasked(arg)
			argv, want = append(argv, plain), append(want, masked)
		}
		before := slices.Clone(argv)
		if got := MaskArgs(argv); !slices.Equal(got, want) || !slices.Equal(argv, before) {
			t.Errorf("MaskArgs(%q) = %q, want %q", before, got, want)
		}
	}
}

func TestRememberedValuesAreMaskedAnywhere(t *testing.T) {
	dir := t.TempDir()
	Remember("DEPLOY_TOKEN", "plain-looking")
	Remember("EDITOR", "some-editor")
	Remember("APP_CREDENTIALS", dir)
	got, want := Mask("send xplain-lookingx some-editor "+dir), "send x"+Masked+"x some-editor "+dir
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		"naïve 文件 \\ \"":          "naïve 文件 \\ \"",
		"a\nb\r\x1b[2J\x7f\u009b": `a\nb\r\x1b[2J\x7f\u009b`,
		"\xff\u202e\u2028\ufffd":  `\xff\u202e\u2028` + "\ufffd",
	} {
		if got := Printable(text); got != want {
			t.Errorf("Printable(%q) = %q, want %q", text, got, want)
		}
	}
	if got, want := CommandLine([]string{"rm", "", "it's", "a\nb"}), `rm '' 'it'\''s' 'a\nb'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// FuzzMask checks that masking only ever takes text away, and that no text around a token saves it.
func FuzzMask(f *testing.F) {
	for _, c := range maskCases {
		plain, _ := plainAndMasked(c)
		f.Add(plain)
	}
	token := "ghp_" + strings.Repeat("Z9", 18)
	f.Fuzz(func(t *testing.T, text string) {
		rest := text
		for kept := range strings.SplitSeq(Mask(text), Masked) {
			var found bool
			if _, rest, found = strings.Cut(rest, kept); !found {
				t.Fatalf("Mask(%q) made up %q", text, kept)
			}
		}
		for _, got := range append(MaskArgs(strings.Split(text+" "+token, " ")), Mask(text+" "+token+" "+text)) {
			if strings.Contains(got, token) && !strings.Contains(text, token) {
				t.Fatalf("the token is still in %q", got)
			}
		}
	})
}

func BenchmarkMask(b *testing.B) {
	for name, unit := range map[string]string{
		"code": "for f in src/*.go; do gofmt -l \"$f\" | tee -a out.txt; done\n", "names": "token='", "options": "--token '",
		"quotes": `"`, "dashes": "sk-", "keys": "-----BEGIN PRIVATE KEY-----", "substitutions": "token=a$",
	} {
		text := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Mask(text)
			}
		})
	}
}
