; The per-user installer, which needs no administrator. build.py gives VERSION, FOLDER, ICON and OUT.
Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID lzma
Name "Isodrift ${VERSION}"
OutFile "${OUT}"
!define KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Isodrift"
!define WINDOW "$INSTDIR\isodrift-window.exe"
InstallDir "$LOCALAPPDATA\Programs\Isodrift"
InstallDirRegKey HKCU "${KEY}" InstallLocation

!include MUI2.nsh
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!define MUI_PAGE_CUSTOMFUNCTION_LEAVE CheckFolder
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Only the program's own files, so that studies saved beside them stay.
!macro RemoveProgram
  ClearErrors
  Delete "${WINDOW}"
  Delete "$INSTDIR\isodrift.exe"
  ${If} ${Errors}
    MessageBox MB_ICONSTOP "Close Isodrift first." /SD IDOK
    Abort
  ${EndIf}
  RMDir /r "$INSTDIR\_internal"
  RMDir /r "$INSTDIR\licences"
  Delete "$INSTDIR\SHA256SUMS.txt"
  Delete "$INSTDIR\uninstall.exe"
!macroend

!macro Associate SUFFIX TITLE
  WriteRegStr HKCU "Software\Classes\.${SUFFIX}" "" "Isodrift.${SUFFIX}"
  WriteRegStr HKCU "Software\Classes\Isodrift.${SUFFIX}" "" "${TITLE}"
  WriteRegStr HKCU "Software\Classes\Isodrift.${SUFFIX}\DefaultIcon" "" "${WINDOW},0"
  WriteRegStr HKCU "Software\Classes\Isodrift.${SUFFIX}\shell\open\command" "" '"${WINDOW}" open "%1"'
!macroend

!macro Dissociate SUFFIX
  DeleteRegKey HKCU "Software\Classes\.${SUFFIX}"
  DeleteRegKey HKCU "Software\Classes\Isodrift.${SUFFIX}"
!macroend

; Its two folders are removed whole, so they must not be anyone else's.
Function CheckFolder
  ${IfNot} ${FileExists} "$INSTDIR\isodrift.exe"
    ${If} ${FileExists} "$INSTDIR\_internal\*"
    ${OrIf} ${FileExists} "$INSTDIR\licences\*"
      MessageBox MB_ICONSTOP "That folder holds other files of the same names. Choose another." /SD IDOK
      Abort
    ${EndIf}
  ${EndIf}
FunctionEnd

Section
  Call CheckFolder
  ${If} ${FileExists} "$INSTDIR\isodrift.exe"
    !insertmacro RemoveProgram
  ${EndIf}
  SetOutPath "$INSTDIR"
  File /r "${FOLDER}/*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  SetOutPath "$DOCUMENTS"
  CreateShortcut "$SMPROGRAMS\Isodrift.lnk" "${WINDOW}"
  CreateShortcut "$DESKTOP\Isodrift.lnk" "${WINDOW}"
  !insertmacro Associate isostudy "Isodrift study"
  !insertmacro Associate isomodel "Isodrift model"
  WriteRegStr HKCU "${KEY}" DisplayName Isodrift
  WriteRegStr HKCU "${KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${KEY}" DisplayIcon "${WINDOW}"
  WriteRegStr HKCU "${KEY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
SectionEnd

Section Uninstall
  !insertmacro RemoveProgram
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Isodrift.lnk"
  Delete "$DESKTOP\Isodrift.lnk"
  !insertmacro Dissociate isostudy
  !insertmacro Dissociate isomodel
  DeleteRegKey HKCU "${KEY}"
SectionEnd
