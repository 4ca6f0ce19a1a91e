<#
.SYNOPSIS
Installs penta on Windows from a release's archive, after checking the archive's checksum.
.PARAMETER From
The URL or folder of the release's files. By default, the release that this script came with, or
else the folder that it is in.
.PARAMETER To
Where the programs go.
.PARAMETER Sha256
The checksum that the archive must have. By default, the one in SHA256SUMS.
#>
param(
    # A release's copy of this script has the release's address here.
    [string]$From = '',
    [string]$To = (Join-Path $HOME '.local/bin'),
    [string]$Sha256 = ''
)

# The block keeps these settings out of the session of someone who pipes this script to `iex`.
& {
    $ErrorActionPreference = 'Stop'
    # Windows PowerShell downloads many times slower while it shows progress.
    $ProgressPreference = 'SilentlyContinue'
    if (-not $From) { $From = $PSScriptRoot }
    if ((Test-Path -LiteralPath "$To/penta.exe") -and -not (Test-Path -LiteralPath "$To/penta-harness.exe")) {
        throw "penta.exe in $To may be another program. Remove it, or choose another folder with -To."
    }
    $scratch = Join-Path ([IO.Path]::GetTempPath()) ([IO.Path]::GetRandomFileName())

    function Get-ReleaseFile([string]$Name) {
        $file = Join-Path $scratch $Name
        try {
            if ($From -match '^https?://') {
                Invoke-WebRequest -UseBasicParsing -Uri "$($From.TrimEnd('/'))/$Name" -OutFile $file
            } else {
                Copy-Item -LiteralPath (Join-Path $From $Name) -Destination $file
            }
        } catch {
            throw "Could not get $From/$Name. $($_.Exception.Message) -From says where the release's files are."
        }
        $file
    }

    New-Item -ItemType Directory -Path $scratch | Out-Null
    try {
        # Windows on Arm runs this program too.
        $pattern = '^([0-9a-f]{64}) [ *](penta-[0-9][0-9A-Za-z.+-]*-x86_64-pc-windows-msvc)\.zip$'
        $line = Select-String -LiteralPath (Get-ReleaseFile 'SHA256SUMS') -Pattern $pattern |
            Select-Object -Last 1
        if (-not $line) { throw 'The release has no archive for Windows. Build penta from its source.' }
        $expected, $name = $line.Matches[0].Groups[1, 2].Value
        if ($Sha256) { $expected = $Sha256 }

        $archive = Get-ReleaseFile "$name.zip"
        $actual = (Get-FileHash -LiteralPath $archive -Algorithm SHA256).Hash.ToLower()
        if ($actual -ne $expected) {
            throw "$name.zip has the checksum $actual, and should have $expected. Nothing was installed."
        }

        Expand-Archive -LiteralPath $archive -DestinationPath $scratch
        $folder = (New-Item -ItemType Directory -Path $To -Force).FullName
        foreach ($program in 'penta.exe', 'penta-harness.exe') {
            Copy-Item -LiteralPath (Join-Path $scratch "$name/$program") -Destination $folder -Force
        }
    } finally {
        Remove-Item -LiteralPath $scratch -Recurse -Force
    }

    "Installed penta in $folder."
    if (($env:PATH -split [IO.Path]::PathSeparator) -notcontains $folder) {
        'Add that folder to your PATH, which is where hooks look for penta.'
    }
}
